"""A synthetic dataset of illustrated scenes, with the flaws of a real one planted in it."""

import csv
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from annotator_gui.dataset.dataset import SYNTHETIC_MARKER
from annotator_gui.demo.topics import paint_scene
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

FEWEST, MOST = 20, 1_000_000
TEST_SHARE = 0.15
UNLABELLED_SHARE = 0.05
ERROR_SHARE = 0.02
COPY_SHARE = 0.01  # half exact, half near
LABEL_FILE = "labels.csv"
# Everything is drawn in here and moved out at the end; the marker file goes last.
UNFINISHED = ".drawing"


@dataclass
class _Scene:
    name: str
    tags: set[str]
    split: str = "train"
    flaw: str = ""


def draw_demo(
    folder: Path | str, images: int = 800, seed: int = 0, progress: Progress = SILENT
) -> Path:
    """Fill a new or empty folder, and return it. The same demo, once finished, is left alone."""
    folder = Path(folder)
    if not FEWEST <= images <= MOST:
        raise UserError(f"A demo has from {FEWEST} to {MOST:,} images, not {images:,}.")
    heading = f"# Synthetic data: {images:,} images, seed {seed}\n"
    marker, draft = folder / SYNTHETIC_MARKER, folder / UNFINISHED
    try:
        if marker.is_file() and marker.read_bytes().startswith(heading.encode()):
            return folder
        _make_room(folder)
        random = np.random.default_rng(seed)
        scenes = _draw_scenes(draft, images, random, progress)
        _plant_label_flaws(scenes, random)
        _write_labels(draft / LABEL_FILE, scenes)
        (draft / SYNTHETIC_MARKER).write_bytes((heading + _describe(scenes)).encode())
        for name in [*(scene.name for scene in scenes), LABEL_FILE, SYNTHETIC_MARKER]:
            (draft / name).rename(folder / name)
        draft.rmdir()
    except OSError as error:
        raise UserError(f"Cannot draw the demo in {folder}: {error.strerror}.") from error
    return folder


def _make_room(folder: Path) -> None:
    """Clear away an interrupted drawing, and refuse a folder that holds anything else."""
    draft = folder / UNFINISHED
    folder.mkdir(parents=True, exist_ok=True)
    present = [path for path in folder.iterdir() if path != draft]
    ours = re.compile(rf"scene_\d+\.jpg|{re.escape(LABEL_FILE)}")
    interrupted = (draft / SYNTHETIC_MARKER).exists()  # while its files were being moved out
    if present and not (interrupted and all(ours.fullmatch(path.name) for path in present)):
        raise UserError(f"{folder} is not empty. Give the demo a new or empty folder.")
    for path in present:
        path.unlink()
    if draft.exists():
        shutil.rmtree(draft)
    draft.mkdir()


def _draw_scenes(
    folder: Path, images: int, random: np.random.Generator, progress: Progress
) -> list[_Scene]:
    progress.stage("Drawing the demo", images)
    half = images // 2
    copies = 2 * max(1, round(images * COPY_SHARE / 2))
    originals = random.choice(half, copies, replace=False)
    rows = half + random.choice(images - half, copies, replace=False)
    planted = {row: (originals[turn], turn % 2 == 0) for turn, row in enumerate(rows)}
    scenes: list[_Scene] = []
    for row in range(images):
        path = folder / f"scene_{row + 1:0{max(4, len(str(images)))}}.jpg"
        if row in planted:
            original, exact = planted[row]
            scenes.append(_copy(scenes[original], path, exact, random))
        else:
            picture, tags = paint_scene(random)
            picture.save(path, quality=90, subsampling=0)
            scenes.append(_Scene(path.name, tags))
        progress.advance()
    return scenes


def _copy(original: _Scene, path: Path, exact: bool, random: np.random.Generator) -> _Scene:
    source, tags = path.with_name(original.name), set(original.tags)
    if exact:
        shutil.copyfile(source, path)
        return _Scene(path.name, tags, flaw=f"exact copy of {original.name}")
    with Image.open(source) as picture:
        width, height = picture.size
        trimmed = picture.resize((width * 3 // 4, height * 3 // 4), box=(4, 3, width, height))
    ImageEnhance.Brightness(trimmed).enhance(random.uniform(0.95, 1.05)).save(path, quality=70)
    flaw = f"near copy of {original.name}"
    if len(tags) > 1:  # as if someone else had tagged it
        dropped = str(random.choice(sorted(tags)))
        tags.remove(dropped)
        flaw += f"; missing tag: {dropped}"
    return _Scene(path.name, tags, flaw=flaw)


def _plant_label_flaws(scenes: list[_Scene], random: np.random.Generator) -> None:
    def some(among: list[_Scene], share: float) -> list[_Scene]:
        count = max(2, round(len(scenes) * share))
        return [among[position] for position in random.permutation(len(among))[:count]]

    for scene in some(scenes, TEST_SHARE):
        scene.split = "test"
    for scene in some([s for s in scenes if s.split == "train" and not s.flaw], UNLABELLED_SHARE):
        scene.tags, scene.split, scene.flaw = set(), "", "unlabelled"
    counts = Counter(tag for scene in scenes for tag in scene.tags)
    sound = [scene for scene in scenes if len(scene.tags) > 1 and not scene.flaw]
    for turn, scene in enumerate(some(sound, ERROR_SHARE)):
        kind = "missing" if turn % 2 else "wrong"
        tag = str(random.choice(sorted(scene.tags if turn % 2 else counts.keys() - scene.tags)))
        scene.tags ^= {tag}
        scene.flaw = f"{kind} tag: {tag}"


def _write_labels(path: Path, scenes: list[_Scene]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["image", "tags", "split"])
        writer.writerows((s.name, "|".join(sorted(s.tags)), s.split) for s in scenes)


def _describe(scenes: list[_Scene]) -> str:
    return (
        "\nAnnotator drew these pictures and wrote their tags. No person labelled them, and scores"
        "\non them say nothing about real photos. These flaws were planted on purpose:\n\n"
    ) + "".join(f"- {scene.name}: {scene.flaw}\n" for scene in scenes if scene.flaw)
