"""The detectors bound to a dataset: they learn from its yeses, and hold each group out."""

from collections.abc import Iterator

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import IS_YES, Labels
from annotator_gui.features.patch_grids import IMAGES_AT_A_TIME, PatchGrids, few_at_a_time
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.regions.detectors import Detectors
from annotator_gui.taggers.regions.space import matches
from annotator_gui.taggers.ridge.groups import Groups


class Evidence:
    """Each tag's best match in each picture. It is worked out when first asked for, and kept."""

    def __init__(
        self,
        detectors: Detectors,
        grids: PatchGrids,
        labels: Labels,
        groups: Groups,
        progress: Progress,
    ) -> None:
        """The last three have a row for each point. `relabel` is told of edits to `labels`."""
        self.detectors, self._grids, self._labels, self._groups = detectors, grids, labels, groups
        # In both, NaN stands for what has not been worked out.
        self._best = np.full(labels.shape[::-1], np.nan, np.float16)
        self._rivalry = np.full((len(grids), grids.format.side**2), np.nan, np.float16)
        self._learn(np.arange(len(labels.tags)), progress)

    def best(self, points: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """(points, tags), held out."""
        missing = np.isnan(self._best[:, points])
        wanted, tags = np.unique(points[missing.any(axis=0)]), np.flatnonzero(missing.any(axis=1))
        for places, maps in self.maps(wanted, tags):
            self._best[np.ix_(tags, wanted[places])] = maps.max(axis=2)
            progress.advance(0)  # an edit must not wait for a whole block
        return self._best[:, points].T.astype(np.float32)

    def usual(self, points: np.ndarray) -> np.ndarray:
        """(points, tags): the mean match over each picture. It is not held out."""
        weights, means = self.detectors.weights(slice(None)), []
        for some in few_at_a_time(points):
            patches, rivalry = self._read(some)
            means.append(patches.mean(axis=1) @ weights.T - rivalry.mean(axis=1, keepdims=True))
        return np.concatenate(means)

    def maps(
        self, points: np.ndarray, tags: np.ndarray, others: PatchGrids | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places among `points`, a few at a time, and their matches (tags, places, patches).

        Given `others`, the matches are of those pictures, each blind to the group of the point at
        its place, unless that is -1.
        """
        detectors = self.detectors
        weights, yes = detectors.weights(tags), self._labels.block(points.clip(0), tags, IS_YES)
        numbers = np.where(points < 0, -1, self._groups.number_of(points))
        alone = (points >= 0) & ~self._groups.shared[points] & (others is None)
        last_group, hidden = -1, (tags[:0], weights[:0])
        for places in few_at_a_time(np.argsort(numbers, kind="stable")):
            if others is None:
                patches, rivalry = self._read(points[places])
            else:
                rivalry = detectors.rivalry(patches := detectors.space.centred(others, places))
            maps = matches(weights, patches)
            own = yes[places] & alone[places, None]
            for at, columns, without in self._each_without_itself(patches, rivalry, tags, own):
                maps[columns, at] = without @ patches[at].T
            for at in np.flatnonzero(~alone[places]).tolist():
                if numbers[place := places[at]] != last_group:
                    last_group = numbers[place]
                    hidden = self._without(self._groups.of(points[place]), tags)
                maps[hidden[0], at] = hidden[1] @ patches[at].T
            maps -= rivalry
            yield places, maps

    def relabel(self, points: np.ndarray, tags: np.ndarray, were_yes: np.ndarray) -> None:
        """Follow an edit to the labels, whose yeses (points, tags) were `were_yes`."""
        signs = self._labels.block(points, tags, IS_YES).astype(np.int8) - were_yes
        for place, columns, examples in self._examples(points, tags, signs != 0):
            self.detectors.take_in(tags[columns], examples, signs[place, columns])
        self._best[tags[signs.any(axis=0)]] = np.nan

    def renumber(self, columns: np.ndarray, progress: Progress) -> None:
        """Follow the labels to other tags, as `Detectors.renumber` does."""
        self.detectors.renumber(columns, self._labels.tags, progress)
        self._best = self._best[columns]
        self._best[columns < 0] = np.nan
        self._learn(np.flatnonzero(columns < 0), SILENT)

    def _learn(self, tags: np.ndarray, progress: Progress) -> None:
        points, columns = self._labels.pairs()
        points = np.unique(points[np.isin(columns, tags)])
        progress.stage("Learning where the tags are", len(points))
        for some in chunks(len(points), 32 * IMAGES_AT_A_TIME):
            yes = self._labels.block(points[some], tags, IS_YES)
            for _, own, examples in self._examples(points[some], tags, yes):
                self.detectors.take_in(tags[own], examples, np.ones(len(own), np.int8))
            progress.advance(len(yes))

    def _each_without_itself(
        self, patches: np.ndarray, rivalry: np.ndarray, tags: np.ndarray, yes: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """As `_without` for pictures that are at hand, each with its place among them."""
        pictures, columns = np.nonzero(yes)
        if places := np.unique(pictures).tolist():
            examples = [
                self.detectors.examples(patches[p], rivalry[p], tags[yes[p]]) for p in places
            ]
            weights = self.detectors.weights(tags[columns], np.concatenate(examples), 1)
            yield from ((p, columns[pictures == p], weights[pictures == p]) for p in places)

    def _without(self, members: np.ndarray, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places among `tags` of those that some points have, and their weights without."""
        yes = self._labels.block(members, tags, IS_YES)
        theirs = np.flatnonzero(yes.any(axis=0))
        sums, yes = np.zeros((len(theirs), self._grids.format.width)), yes[:, theirs]
        for _, own, examples in self._examples(members, tags[theirs], yes):
            sums[own] += examples
        return theirs, self.detectors.weights(tags[theirs], sums, yes.sum(axis=0))

    def _examples(
        self, points: np.ndarray, tags: np.ndarray, wanted: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each row of a mask (points, tags): its number, its columns, and their examples."""
        for places in few_at_a_time(np.flatnonzero(wanted.any(axis=1))):
            for place, *picture in zip(places, *self._read(points[places]), strict=True):
                columns = np.flatnonzero(wanted[place])
                yield place, columns, self.detectors.examples(picture[0], picture[1], tags[columns])

    def _read(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their centred patches, and the rivalry at each."""
        patches = self.detectors.space.centred(self._grids, points)
        if (new := np.isnan(self._rivalry[points, 0])).any():
            self._rivalry[points[new]] = self.detectors.rivalry(patches[new])
        return patches, self._rivalry[points].astype(np.float32)
