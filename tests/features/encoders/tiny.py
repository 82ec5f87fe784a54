"""Small checkpoints with random weights, named and shaped as the published ones are."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, HIDDEN, LAYERS = 128, 256, 2
WORDS = ["▁a", "▁photo", "▁of", "▁red", "▁boat", "▁tiger", "▁snow", "▁sun", "▁water"]


class _Weights(dict):
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def draw(self, name, *shape, scale=0.3, mean=0):
        self[name] = self.random.normal(mean, scale, shape).astype(np.float32)

    def linear(self, name, outputs, *inputs):
        self.draw(f"{name}.weight", outputs, *inputs, scale=np.prod(inputs) ** -0.5)
        self.draw(f"{name}.bias", outputs)

    def norm(self, name):
        self.draw(f"{name}.weight", WIDTH, mean=1)
        self.draw(f"{name}.bias", WIDTH)

    def mlp(self, name):
        self.linear(f"{name}.mlp.fc1", HIDDEN, WIDTH)
        self.linear(f"{name}.mlp.fc2", WIDTH, HIDDEN)

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        save_file(dict(self), folder / "model.safetensors")
        return folder


def write_siglip(folder, seed=0):
    weights = _Weights(seed)
    for tower, tokens in (("vision_model", 16), ("text_model", 64)):
        weights.draw(f"{tower}.embeddings.position_embedding.weight", tokens, WIDTH)
        # An outlier channel, as trained models have.
        weights[f"{tower}.embeddings.position_embedding.weight"][:, 5] += 12
        for layer in (f"{tower}.encoder.layers.{n}" for n in range(LAYERS)):
            for part in ("q", "k", "v", "out"):
                weights.linear(f"{layer}.self_attn.{part}_proj", WIDTH, WIDTH)
            weights.norm(f"{layer}.layer_norm1")
            weights.norm(f"{layer}.layer_norm2")
            weights.mlp(layer)
    weights.linear("vision_model.embeddings.patch_embedding", WIDTH, 3, 16, 16)
    weights.norm("vision_model.post_layernorm")
    head = "vision_model.head"
    weights.draw(f"{head}.probe", 1, 1, WIDTH, scale=2)
    weights.draw(f"{head}.attention.in_proj_weight", 3 * WIDTH, WIDTH, scale=0.1)
    weights.draw(f"{head}.attention.in_proj_bias", 3 * WIDTH)
    weights.linear(f"{head}.attention.out_proj", WIDTH, WIDTH)
    weights.norm(f"{head}.layernorm")
    weights.mlp(head)
    weights.draw("text_model.embeddings.token_embedding.weight", 3 + len(WORDS), WIDTH, scale=3)
    weights.norm("text_model.final_layer_norm")
    weights.linear("text_model.head", WIDTH, WIDTH)
    weights.save(folder)
    vocabulary = [[piece, -1.0] for piece in ("<pad>", "</s>", "<unk>", *WORDS)]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "model": {"type": "Unigram", "unk_id": 2, "vocab": vocabulary},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def write_dinov2(folder):
    weights = _Weights(0)
    weights.draw("embeddings.cls_token", 1, 1, WIDTH)
    weights.draw("embeddings.position_embeddings", 1, 1 + 19 * 19, WIDTH)
    weights.linear("embeddings.patch_embeddings.projection", WIDTH, 3, 14, 14)
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
            weights.linear(f"{layer}.attention.{part}", WIDTH, WIDTH)
        for number in (1, 2):
            weights.norm(f"{layer}.norm{number}")
            weights.draw(f"{layer}.layer_scale{number}.lambda1", WIDTH, mean=0.5)
        weights.mlp(layer)
    weights.norm("layernorm")
    return weights.save(folder)
