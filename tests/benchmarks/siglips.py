"""SigLIP against SigLIP 2: on the shared datasets, and with tag names in other languages.

python -m tests.benchmarks.siglips [datasets] [languages]
"""

import sys
from dataclasses import replace

import numpy as np

from annotator_gui.analysis.search import by_text
from annotator_gui.dataset.labels import YES, Labels, Split
from annotator_gui.features.encoders.weights import WITH_TEXT
from annotator_gui.metrics.tagging import score_tags
from tests.benchmarks.suggestions import figures, opened, predicted_without, training_rows

FOLDS = 5
# Forty of COCO's classes: every second one. A language model translated them.
TRANSLATIONS = """
person,Person,persona,人
car,Auto,coche,車
airplane,Flugzeug,avión,飛行機
train,Zug,tren,電車
boat,Boot,barco,ボート
fire hydrant,Hydrant,boca de incendios,消火栓
parking meter,Parkuhr,parquímetro,パーキングメーター
bird,Vogel,pájaro,鳥
dog,Hund,perro,犬
sheep,Schaf,oveja,羊
elephant,Elefant,elefante,象
zebra,Zebra,cebra,シマウマ
backpack,Rucksack,mochila,リュックサック
handbag,Handtasche,bolso,ハンドバッグ
suitcase,Koffer,maleta,スーツケース
skis,Skier,esquís,スキー板
sports ball,Ball,pelota,ボール
baseball bat,Baseballschläger,bate de béisbol,野球のバット
skateboard,Skateboard,monopatín,スケートボード
tennis racket,Tennisschläger,raqueta de tenis,テニスラケット
wine glass,Weinglas,copa de vino,ワイングラス
fork,Gabel,tenedor,フォーク
spoon,Löffel,cuchara,スプーン
banana,Banane,plátano,バナナ
sandwich,Sandwich,sándwich,サンドイッチ
broccoli,Brokkoli,brócoli,ブロッコリー
hot dog,Hotdog,perrito caliente,ホットドッグ
donut,Donut,rosquilla,ドーナツ
chair,Stuhl,silla,椅子
potted plant,Topfpflanze,planta en maceta,鉢植え
dining table,Esstisch,mesa de comedor,食卓
tv,Fernseher,televisor,テレビ
mouse,Maus,ratón,マウス
keyboard,Tastatur,teclado,キーボード
microwave,Mikrowelle,microondas,電子レンジ
toaster,Toaster,tostadora,トースター
refrigerator,Kühlschrank,frigorífico,冷蔵庫
clock,Uhr,reloj,時計
scissors,Schere,tijeras,はさみ
hair drier,Föhn,secador de pelo,ヘアドライヤー
"""
LANGUAGES = ("English", "German", "Spanish", "Japanese")


def datasets():
    print("mAP (F1 of the top 5), cross-validated on the training images; then on the test split")
    for name in ("coco2100", "corel5k", "scenes", "voc100"):
        for labelled in (0, None):
            for features in WITH_TEXT:
                dataset, vectors = opened(name, features)
                training = np.random.default_rng(0).permutation(training_rows(dataset))
                test = np.flatnonzero(dataset.labels.splits == Split.TEST)
                line = f"{name:9}{'names' if labelled == 0 else 'labels':7}{features:8}"
                for parts in (
                    [training[at::FOLDS] for at in range(FOLDS)],
                    [test] * bool(len(test)),
                ):
                    found = [
                        figures(dataset, predicted_without(dataset, vectors, rows, labelled), rows)
                        for rows in parts
                    ]
                    line += "  {4:.3f} ({2:.3f})".format(*np.mean(found, axis=0)) if found else ""
                print(line, flush=True)


def languages():
    print("mAP on coco2100's training images: suggestions from names alone; search by text")
    names = list(zip(*(line.split(",") for line in TRANSLATIONS.strip().splitlines()), strict=True))
    for features in WITH_TEXT:
        dataset, vectors = opened("coco2100", features)
        rows = training_rows(dataset)
        states = dataset.labels.states[:, dataset.labels.vocabulary.columns(names[0])]
        for language, tags in zip(LANGUAGES, names, strict=True):
            renamed = replace(dataset, labels=Labels.from_states(states, tags))
            suggested = predicted_without(renamed, vectors, rows[:0], labelled=0).probability
            searched = np.zeros(states.shape)
            for column, tag in enumerate(tags):
                matches = by_text(vectors, tag)
                searched[matches.rows, column] = matches.cosines
            truth = states[rows]
            scores = (score_tags(truth, truth == YES, s[rows]).map for s in (suggested, searched))
            print("{:8}{:9}{:7.3f}{:7.3f}".format(features, language, *scores), flush=True)


if __name__ == "__main__":
    for part in (datasets, languages):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
