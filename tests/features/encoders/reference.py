"""The models as their papers give them, in plain numpy, with nothing folded or rotated."""

import cv2
import numpy as np
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from tests.features.encoders.tiny import LAYERS, WIDTH


class Reference:
    def __init__(self, folder):
        self.w = load_file(folder / "model.safetensors")

    def linear(self, x, name):
        weight = self.w[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + self.w[f"{name}.bias"]

    def norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * self.w[f"{name}.weight"] + self.w[f"{name}.bias"]

    def mlp(self, x, name):
        x = self.linear(x, f"{name}.mlp.fc1")
        return self.linear(x * (1 + erf(x / 2**0.5)) / 2, f"{name}.mlp.fc2")

    def siglip_layers(self, x, tower, layers=LAYERS):
        x = x + self.w[f"{tower}.embeddings.position_embedding.weight"]
        for layer in (f"{tower}.encoder.layers.{n}" for n in range(layers)):
            y = self.norm(x, f"{layer}.layer_norm1")
            y = attend(*(self.linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv"))
            x = x + self.linear(y, f"{layer}.self_attn.out_proj")
            x = x + self.mlp(self.norm(x, f"{layer}.layer_norm2"), layer)
        return x

    def siglip_tokens(self, image, layers=LAYERS):
        x = cut(image, (64, 64), 16, 0.5, 0.5)
        x = self.linear(x, "vision_model.embeddings.patch_embedding")
        return self.norm(
            self.siglip_layers(x, "vision_model", layers), "vision_model.post_layernorm"
        )

    def siglip_attention(self, x):
        head = "vision_model.head"
        weights = np.split(self.w[f"{head}.attention.in_proj_weight"], 3)
        biases = np.split(self.w[f"{head}.attention.in_proj_bias"], 3)
        inputs = (self.w[f"{head}.probe"][0], x, x)
        y = attend(*(i @ w.T + b for i, w, b in zip(inputs, weights, biases, strict=True)))
        return self.linear(y, f"{head}.attention.out_proj")

    def siglip_patches(self, image):
        tokens = (self.siglip_tokens(image) + self.siglip_tokens(image, LAYERS - 1)) / 2
        return np.vstack([self.siglip_attention(x[None]) for x in tokens])

    def siglip_image(self, image):
        x, head = self.siglip_tokens(image), "vision_model.head"
        y = self.siglip_attention(x)
        y = y + self.mlp(self.norm(y, f"{head}.layernorm"), head)
        return np.stack([y[0], x.mean(0)])

    def siglip_text(self, tokens, padding=1):
        words = self.w["text_model.embeddings.token_embedding.weight"]
        x = words[[*tokens, 1, *[padding] * 64][:64]]
        x = self.norm(self.siglip_layers(x, "text_model"), "text_model.final_layer_norm")
        return self.linear(x[-1], "text_model.head")

    def dinov2(self, image, columns, rows):
        x = cut(image, (columns * 14, rows * 14), 14, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
        trained = self.w["embeddings.position_embeddings"][0]
        # OpenCV's cubic kernel is PyTorch's.
        positions = [
            cv2.resize(each.reshape(19, 19), (columns, rows), interpolation=cv2.INTER_CUBIC).ravel()
            for each in trained[1:].T.copy()
        ]
        x = self.linear(x, "embeddings.patch_embeddings.projection") + np.transpose(positions)
        x = np.vstack([self.w["embeddings.cls_token"][0] + trained[0], x])
        for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
            y = self.norm(x, f"{layer}.norm1")
            parts = ("query", "key", "value")
            y = attend(*(self.linear(y, f"{layer}.attention.attention.{p}") for p in parts))
            y = self.linear(y, f"{layer}.attention.output.dense")
            before_mlp = x + y * self.w[f"{layer}.layer_scale1.lambda1"]
            y = self.mlp(self.norm(before_mlp, f"{layer}.norm2"), layer)
            x = before_mlp + y * self.w[f"{layer}.layer_scale2.lambda1"]
        mean_patch = self.norm(before_mlp[1:], "layernorm").mean(0)
        return np.stack([self.norm(x[0], "layernorm"), mean_patch])


def attend(query, key, value):
    heads = [slice(at, at + 64) for at in range(0, WIDTH, 64)]
    return np.hstack([softmax(query[:, h] @ key[:, h].T / 8, 1) @ value[:, h] for h in heads])


def cut(image, size, side, mean, deviation):
    pixels = (np.asarray(image.resize(size, Image.Resampling.BICUBIC)) / 255 - mean) / deviation
    corners = [(y, x) for y in range(0, size[1], side) for x in range(0, size[0], side)]
    return np.array(
        [pixels[y : y + side, x : x + side].transpose(2, 0, 1).ravel() for y, x in corners]
    )
