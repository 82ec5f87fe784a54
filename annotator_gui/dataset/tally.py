"""Counts over all the labels, which many views ask for between one edit and the next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator_gui.dataset.labels import IS_UNCONFIRMED, Labels


@dataclass(frozen=True)
class Tally:
    """Make a new one after each edit. Excluded images do not count."""

    labels: Labels

    @cached_property
    def tags(self) -> np.ndarray:
        """(tags,): how many images have each."""
        return self.labels.counts()

    @cached_property
    def unconfirmed(self) -> int:
        """How many answers were accepted in bulk, unseen."""
        return int(self.labels.count_per_image(IS_UNCONFIRMED)[~self.labels.excluded].sum())
