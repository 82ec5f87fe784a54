"""SigLIP (Zhai, Mustafa, Kolesnikov and Beyer, 2023): images and texts in one space.

SigLIP 2 (Tschannen and others, 2025) is built the same, and reads its texts otherwise.
"""

import string
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from annotator_gui.arrays import one_thread
from annotator_gui.cache import CachedFile
from annotator_gui.errors import UserError
from annotator_gui.features.encoders.image_tower import ImageTower, patches
from annotator_gui.features.encoders.network import Feed, Network
from annotator_gui.features.encoders.transformer import (
    HEAD_SIZE,
    Affine,
    TransformerLayer,
    spreading_basis,
)
from annotator_gui.features.encoders.weights import SIGLIP, SIGLIP2, TOKENIZER, WORDS, reads_text
from annotator_gui.features.extractor import Block, Layout
from annotator_gui.features.patch_format import PatchFormat

if TYPE_CHECKING:
    from annotator_gui.features.encoders.graph import Graph

TEXT_LENGTH = 64  # the model was trained attending to its padding, so it needs all of it
END_OF_TEXT = 1
# As in training. The published tokenizer.json forgets to remove / < and >.
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
PATCH_WIDTH = 384  # with 256 directions small things are lost, and with more none are gained
PATCH_BLUR = 0.5  # in patches: one patch alone is noisy
_HEAD = "vision_model.head"
_POSITIONS = "vision_model.embeddings.position_embedding.weight"


class SiglipImages(ImageTower):
    name = "siglip-images-2"
    title, features = SIGLIP.title, SIGLIP.name
    decode_size = 224

    @property
    def layout(self) -> Layout:
        """The vector that texts are compared with, and the mean patch, which sees backgrounds."""
        width = self._shape[1]
        pooled = self.features + "-pooled" * (not reads_text(self.folder))  # which no text meets
        patches = f"{self.features}-patches"
        return Block(pooled, width, "embedding"), Block(patches, width, "embedding")

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return self.tensors(_POSITIONS).shape

    @cached_property
    def patch_format(self) -> PatchFormat:
        file = CachedFile("encoders", f"{self._stem}.patches.npz")
        if (kept := file.read_arrays()) is None:
            file.write_arrays(kept := {"basis": self._patch_basis()})
        encoder = self.features if reads_text(self.folder) else None
        return PatchFormat(self._side, kept["basis"], encoder)

    def feed(self, image: Image.Image) -> Feed:
        return {"patches": patches(image, self._side, self._side, SIGLIP.patch)}

    def build(self, graph: "Graph") -> list[str]:
        width, half = self._shape[1], np.full(3, 0.5, np.float32)
        basis = spreading_basis(width)
        stem = Affine.of_patches(self.tensors, SIGLIP.stem, half, half)
        stem = Affine(stem.weight, stem.bias + self.tensors(_POSITIONS)).writing(basis)
        x = graph.affine(graph.floats(graph.input("patches", np.uint8, 3)), stem)
        states = [x]
        for layer in _layers(self, "vision_model", basis):
            states.append(graph.layers(states[-1], [layer]))
        before, x = (graph.normalise(state, width) for state in states[-2:])
        norm = Affine.of_norm(self.tensors, "vision_model.post_layernorm").reading(basis)
        mean_patch = graph.affine(graph.op("ReduceMean", x, axes=[1]), norm)
        blocks = graph.op("Concat", self._pooled(graph, x, norm), mean_patch, axis=1)
        return [blocks, self._each_patch(graph, graph.op("Mean", before, x), norm)]

    @property
    def _side(self) -> int:
        return round(self._shape[0] ** 0.5)

    @property
    def _attended(self) -> Affine:
        return Affine.of_linear(self.tensors, f"{_HEAD}.attention.out_proj")

    def _head_inputs(self) -> list[Affine]:
        """Its query, key and value."""
        weights = np.split(self.tensors(f"{_HEAD}.attention.in_proj_weight"), 3)
        biases = np.split(self.tensors(f"{_HEAD}.attention.in_proj_bias"), 3)
        return [Affine(w.T, b) for w, b in zip(weights, biases, strict=True)]

    def _patch_basis(self) -> np.ndarray:
        """The directions in which the head writes most, mixed so that all are of a size.

        They come from the weights alone, so a picture's grid is the same in any dataset.
        """
        value = self._head_inputs()[2].after_norm(self.tensors, "vision_model.post_layernorm")
        with one_thread():
            written = value.weight.astype(np.float64) @ self._attended.weight
            main = np.linalg.eigh(written.T @ written)[1][:, -PATCH_WIDTH:]
            # Through their span alone, since eigenvectors' signs differ between libraries.
            mixtures = np.random.RandomState(0).normal(size=main.shape)
            basis, triangle = np.linalg.qr(main @ (main.T @ mixtures))
        return (basis * np.sign(triangle.diagonal())).astype(np.float32)

    def _each_patch(self, graph: "Graph", x: str, norm: Affine) -> str:
        """What the head would give if it attended to one patch alone: (1, patches, `width`).

        Its MLP is left out, which finds small things as well for a twentieth of the work. The
        tokens are the mean of the last two layers', since the last alone has lost some detail.
        """
        basis = self.patch_format.basis
        alone = norm.then(self._head_inputs()[2]).then(self._attended).writing(basis)
        vectors = graph.op("LpNormalization", graph.affine(x, alone), axis=-1)
        steps = np.arange(self._side)
        blur = np.exp(-np.square((steps[:, None] - steps) / PATCH_BLUR) / 2)
        blur /= blur.sum(axis=1, keepdims=True)
        return graph.op("MatMul", np.kron(blur, blur), vectors)

    def _pooled(self, graph: "Graph", x: str, norm: Affine) -> str:
        """The attention head, (1, 1, width).

        Its one query is a constant, so the keys fold into a logit for each head, and values are
        taken of each head's average token rather than of every token.
        """
        tensors, name = self.tensors, _HEAD
        width = self._shape[1]
        by_head = (width, width // HEAD_SIZE, HEAD_SIZE)
        query, key, value = self._head_inputs()
        key, value = norm.then(key), norm.then(value)
        probe = tensors(f"{name}.probe")[0, 0] @ query.weight + query.bias
        logits = (key.weight * probe).reshape(by_head).sum(axis=2) / HEAD_SIZE**0.5

        shares = graph.op("Softmax", graph.op("MatMul", x, logits), axis=1)
        averages = graph.op("MatMul", graph.op("Transpose", shares, perm=[0, 2, 1]), x)
        averages = graph.op("Transpose", averages, perm=[1, 0, 2])
        values = graph.op("MatMul", averages, value.weight.reshape(by_head).swapaxes(0, 1))
        values = graph.op("Add", graph.op("Reshape", values, np.array([1, 1, width])), value.bias)
        pooled = graph.affine(values, self._attended)

        expand = Affine.of_linear(tensors, f"{name}.mlp.fc1").after_norm(
            tensors, f"{name}.layernorm"
        )
        hidden = graph.gelu(graph.affine(graph.normalise(pooled, width), expand))
        contract = Affine.of_linear(tensors, f"{name}.mlp.fc2")
        return graph.op("Add", pooled, graph.affine(hidden, contract))


class Siglip2Images(SiglipImages):
    title, features = SIGLIP2.title, SIGLIP2.name


class SiglipTexts(Network):
    """Its graph gives (1, 1, width) for one text."""

    name = "siglip-texts-2"
    title = f"{SIGLIP.title}'s text model"
    padding = END_OF_TEXT

    @cached_property
    def width(self) -> int:
        return len(self.tensors("text_model.head.bias"))

    @cached_property
    def _tokenizer(self) -> Any:
        try:
            tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
            # From 1.0 it must be compiled. Beside transformers, only older ones can be installed.
            return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        except Exception as error:  # the older ones raise nothing narrower
            raise UserError(f"{self.folder / TOKENIZER} is damaged: {error}") from error

    def feed(self, text: str) -> Feed:
        """The words' vectors come from the file, since all of SigLIP 2's would take 800 MB."""
        ids = self._tokenizer.encode(self._as_in_training(text)).ids
        words = [word for word in ids if word not in (END_OF_TEXT, self.padding)]
        tokens = [*words[: TEXT_LENGTH - 1], END_OF_TEXT, *[self.padding] * TEXT_LENGTH]
        return {"words": self.tensors(WORDS, tokens[:TEXT_LENGTH])[None]}

    def _as_in_training(self, text: str) -> str:
        return text.translate(_NO_PUNCTUATION)

    def probes(self) -> list[Feed]:
        return [self.feed(text) for text in ("tiger", "a photo of snow", "a red boat at dusk")]

    def build(self, graph: "Graph") -> list[str]:
        tensors = self.tensors
        positions = tensors("text_model.embeddings.position_embedding.weight")
        basis = spreading_basis(self.width)
        x = graph.affine(graph.input("words", np.float32, 3), Affine(basis, positions @ basis))
        x = graph.tokens(graph.layers(x, _layers(self, "text_model", basis)), -1)
        head = Affine.of_linear(tensors, "text_model.head")
        head = head.after_norm(tensors, "text_model.final_layer_norm").reading(basis)
        return [graph.affine(graph.normalise(x, self.width), head)]


class Siglip2Texts(SiglipTexts):
    title = f"{SIGLIP2.title}'s text model"
    padding = 0

    def _as_in_training(self, text: str) -> str:
        return text.lower()


def _layers(tower: Network, name: str, basis: np.ndarray) -> Iterator[TransformerLayer]:
    prefix = f"{name}.encoder.layers."
    parts = [f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")] + ["mlp.fc1", "mlp.fc2"]
    for number in range(tower.count_layers(prefix)):
        layer = TransformerLayer.read(tower.tensors, f"{prefix}{number}", parts, "layer_norm")
        yield layer.in_basis(basis)
