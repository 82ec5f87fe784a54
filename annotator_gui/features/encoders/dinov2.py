"""DINOv2 (Oquab et al., 2023): a small image encoder, trained without text."""

import math
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from annotator_gui.features.encoders.image_tower import ImageTower, patches
from annotator_gui.features.encoders.network import Feed
from annotator_gui.features.encoders.transformer import Affine, TransformerLayer, spreading_basis
from annotator_gui.features.encoders.weights import DINOV2
from annotator_gui.features.extractor import Block, Layout

if TYPE_CHECKING:
    from annotator_gui.features.encoders.graph import Graph

PATCHES = 150  # about so many to an image: accuracy and time both rise with it
WIDEST = 3.0  # a longer panorama is squeezed to this shape
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_PARTS = [
    "attention.attention.query",
    "attention.attention.key",
    "attention.attention.value",
    "attention.output.dense",
    "mlp.fc1",
    "mlp.fc2",
]


class Dinov2(ImageTower):
    """Sees the whole picture in its own shape, where the publisher's processor crops a square."""

    name = "dinov2-1"
    title = DINOV2.title
    decode_size = 168

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._positions = cache(self._interpolate_positions)

    @property
    def layout(self) -> Layout:
        """The class token, and the mean patch."""
        width = self._width
        return Block("dinov2", width, "embedding"), Block("dinov2-patches", width, "embedding")

    @cached_property
    def _width(self) -> int:
        return len(self.tensors("layernorm.bias"))

    @cached_property
    def _basis(self) -> np.ndarray:
        return spreading_basis(self._width)

    def feed(self, image: Image.Image) -> Feed:
        grid = grid_for(image)
        return {"patches": patches(image, *grid, DINOV2.patch), "positions": self._positions(*grid)}

    def build(self, graph: "Graph") -> list[str]:
        tensors, basis = self.tensors, self._basis
        stem = Affine.of_patches(tensors, DINOV2.stem, _MEAN, _DEVIATION).writing(basis)
        x = graph.affine(graph.floats(graph.input("patches", np.uint8, 3)), stem)
        x = graph.op("Add", x, graph.input("positions", np.float32, 2))
        first = tensors("embeddings.cls_token") + tensors("embeddings.position_embeddings")[:, :1]
        x = graph.op("Concat", first @ basis, x, axis=1)

        *layers, last = (self._layer(n) for n in range(self.count_layers("encoder.layer.")))
        x = graph.attention(graph.layers(x, layers), last)
        # The mean patch tags as well without the last MLP, so only the class token takes it.
        class_token = graph.normalise(graph.mlp(graph.tokens(x, 0, 1), last), self._width)
        mean_patch = graph.op(
            "ReduceMean", graph.normalise(graph.tokens(x, 1), self._width), axes=[1]
        )
        norm = Affine.of_norm(tensors, "layernorm").reading(basis)
        return [graph.affine(graph.op("Concat", class_token, mean_patch, axis=1), norm)]

    def _layer(self, number: int) -> TransformerLayer:
        name = f"encoder.layer.{number}"
        layer = TransformerLayer.read(self.tensors, name, _PARTS, "norm")
        return replace(
            layer,
            attended=layer.attended.scaled(self.tensors(f"{name}.layer_scale1.lambda1")),
            contract=layer.contract.scaled(self.tensors(f"{name}.layer_scale2.lambda1")),
        ).in_basis(self._basis)

    def _interpolate_positions(self, rows: int, columns: int) -> np.ndarray:
        """(rows × columns, width), from the square grid that the model was trained on."""
        trained = self.tensors("embeddings.position_embeddings")[0, 1:]
        side = math.isqrt(len(trained))
        by_row = _cubic_weights(rows, side) @ trained.reshape(side, -1)
        grid = _cubic_weights(columns, side) @ by_row.reshape(rows, side, -1)
        return grid.reshape(rows * columns, -1) @ self._basis


def grid_for(image: Image.Image) -> tuple[int, int]:
    """Rows and columns of patches."""
    few = round(math.sqrt(PATCHES / min(max(image.size) / min(image.size), WIDEST)))
    many = round(PATCHES / few)
    return (few, many) if image.width >= image.height else (many, few)


def _cubic_weights(new: int, old: int) -> np.ndarray:
    """PyTorch's bicubic resampling along one axis, (new, old). Pillow's kernel is another."""
    centres = (np.arange(new)[:, None] + 0.5) * old / new - 0.5
    taps = np.floor(centres) + np.arange(-1, 3)
    d, a = np.abs(centres - taps), -0.75
    weights = np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4))
    sources = np.eye(old)[taps.clip(0, old - 1).astype(int)]
    return np.einsum("nt,nto->no", weights, sources).astype(np.float32)
