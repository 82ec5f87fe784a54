"""Setting up labels in a test as if they were a plain matrix."""

from dataclasses import replace

import numpy as np

from annotator_gui.dataset.labels import ORIGIN, STATE


class writable:
    """`writable(labels).states[:10, 2] = NO`. It goes past the journal."""

    def __init__(self, labels):
        self.states, self.origins = _Matrix(labels, STATE), _Matrix(labels, ORIGIN)
        self.tags = _Names(labels)


class _Names:
    def __init__(self, labels):
        self._labels = labels

    def __setitem__(self, index, names):
        tags = list(self._labels.tags)
        tags[index] = names
        self._labels.use(replace(self._labels.vocabulary, names=tags))


class _Matrix:
    def __init__(self, labels, view):
        self._labels, self._view = labels, view

    def fill(self, value):
        self[:] = value

    def __getitem__(self, index):
        return self._labels.block(view=self._view)[index]

    def __setitem__(self, index, values):
        labels = self._labels
        states, origins = labels.block(), labels.block(view=ORIGIN)
        (states if self._view is STATE else origins)[index] = values
        changed = np.nonzero((states != labels.states) | (origins != labels.origins))
        labels.set_pairs(*changed, states[changed], origins[changed])
