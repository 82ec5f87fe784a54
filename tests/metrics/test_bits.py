import numpy as np
import pytest

from annotator_gui.dataset import blocks
from annotator_gui.metrics.bits import Bits


@pytest.mark.parametrize("shape", [(0, 5), (3, 0), (1, 1), (70, 8), (70, 37)])
def test_it_answers_as_the_plain_mask_does(shape, monkeypatch):
    monkeypatch.setattr(blocks, "CELLS", 50)
    mask = np.random.default_rng(0).random(shape) < 0.1
    bits = Bits.by_blocks(shape, lambda rows: mask[rows])
    assert np.array_equal(bits.unpack(), mask)
    assert np.array_equal(bits.pairs(), np.nonzero(mask))
    assert bits.at(*bits.pairs()).all()
    assert np.array_equal(bits.count_per_row(), mask.sum(axis=1))
    assert np.array_equal(bits.count_per_column(), mask.sum(axis=0))
    assert np.array_equal(bits.any_per_row(), mask.any(axis=1))
    assert np.array_equal(bits.any_per_column(), mask.any(axis=0))
    assert all(np.array_equal(bits.column(n), column) for n, column in enumerate(mask.T))
