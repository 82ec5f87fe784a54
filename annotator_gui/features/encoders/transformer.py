"""A pre-norm transformer as plain arrays, rearranged so that it survives 8-bit arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

Tensors = Callable[[str], np.ndarray]  # a checkpoint's arrays, by name
HEAD_SIZE = 64


@dataclass(frozen=True)
class Affine:
    """x @ weight + bias."""

    weight: np.ndarray  # (inputs, outputs)
    bias: np.ndarray  # (outputs,), or (tokens, outputs) where it holds position embeddings

    @classmethod
    def of_linear(cls, tensors: Tensors, name: str) -> "Affine":
        return cls(tensors(f"{name}.weight").T, tensors(f"{name}.bias"))

    @classmethod
    def of_norm(cls, tensors: Tensors, name: str) -> "Affine":
        """The learnt half of a layer norm."""
        return cls(np.diag(tensors(f"{name}.weight")), tensors(f"{name}.bias"))

    @classmethod
    def of_patches(cls, tensors: Tensors, name: str, mean: np.ndarray, std: np.ndarray) -> "Affine":
        """A patch convolution, for rows of raw (y, x, channel) bytes."""
        kernel = tensors(f"{name}.weight").transpose(2, 3, 1, 0) / std[:, None]
        bias = tensors(f"{name}.bias") - np.einsum("yxcd,c->d", kernel, mean)
        return cls(kernel.reshape(-1, len(bias)) / 255, bias)

    def then(self, other: "Affine") -> "Affine":
        return Affine(self.weight @ other.weight, self.bias @ other.weight + other.bias)

    def after_norm(self, tensors: Tensors, name: str) -> "Affine":
        """`Affine.of_norm(tensors, name).then(self)`, without the matrix product."""
        weight = tensors(f"{name}.weight")[:, None] * self.weight
        return Affine(weight, tensors(f"{name}.bias") @ self.weight + self.bias)

    def scaled(self, factors: np.ndarray) -> "Affine":
        return Affine(self.weight * factors, self.bias * factors)

    def reading(self, basis: np.ndarray) -> "Affine":
        """The same map, for inputs that have been multiplied by the orthogonal `basis`."""
        return replace(self, weight=basis.T @ self.weight)

    def writing(self, basis: np.ndarray) -> "Affine":
        return Affine(self.weight @ basis, self.bias @ basis)


@dataclass(frozen=True)
class TransformerLayer:
    """Attention and an MLP. The scales and shifts of their norms are folded into the maps."""

    query: Affine
    key: Affine
    value: Affine
    attended: Affine
    expand: Affine
    contract: Affine

    @classmethod
    def read(
        cls, tensors: Tensors, name: str, parts: Sequence[str], norm: str
    ) -> "TransformerLayer":
        """`parts` names the six maps in a checkpoint; its two norms are `norm` with 1 and 2."""
        maps = [Affine.of_linear(tensors, f"{name}.{part}") for part in parts]
        query, key, value = (each.after_norm(tensors, f"{name}.{norm}1") for each in maps[:3])
        expand = maps[4].after_norm(tensors, f"{name}.{norm}2")
        return cls(query, key, value, maps[3], expand, maps[5])

    def in_basis(self, basis: np.ndarray) -> "TransformerLayer":
        return TransformerLayer(
            self.query.reading(basis),
            self.key.reading(basis),
            self.value.reading(basis),
            self.attended.writing(basis),
            self.expand.reading(basis),
            self.contract.writing(basis),
        )


def spreading_basis(width: int) -> np.ndarray:
    """A fixed random rotation, (width, width), that commutes with a plain layer norm.

    A few channels of a transformer's tokens are tens of times larger than the rest, and would
    use up the whole range of a byte. In a random basis every channel of a normalised token is
    about N(0, 1), so one fixed scale suits all inputs and no calibration images are needed.
    The rotation keeps the all-ones direction, which is the one that the norm removes.
    """
    # RandomState's stream is frozen, so cached vectors stay valid when numpy is upgraded.
    draws = np.random.RandomState(0).normal(size=(2, width, width))
    draws[:, :, 0] = 1
    frames, triangles = np.linalg.qr(draws)
    frames *= np.sign(np.diagonal(triangles, axis1=1, axis2=2))[:, None, :]
    return (frames[0] @ frames[1].T).astype(np.float32)
