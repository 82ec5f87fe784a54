import numpy as np

from annotator_gui.analysis.label_next import most_instructive
from annotator_gui.arrays import unit
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.features import neighbours


def clumps(sizes):
    random, clump = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    return unit(np.eye(32)[clump] + random.normal(0, 0.05, (len(clump), 32))).astype("f4"), clump


def test_neighbours_agree_with_comparing_every_pair(monkeypatch):
    points, _ = clumps([40] * 30)
    among, groups = np.arange(0, 1200, 2), np.arange(1200) // 4
    alike = np.where(groups[:, None] == groups[among], -np.inf, points @ points[among].T)
    expected = among[np.argsort(-alike, axis=1)[:, :3]]
    assert (neighbours.nearest_neighbours(points, 3, among, groups)[0] == expected).mean() > 0.999
    monkeypatch.setattr(neighbours, "SEARCHED", 200)
    monkeypatch.setattr(neighbours, "CELL", 50)
    assert (neighbours.nearest_neighbours(points, 3, among, groups)[0] == expected).mean() > 0.95


def test_places_that_cannot_be_filled_are_marked():
    _, cosines = neighbours.nearest_neighbours(clumps([3])[0], 5)
    assert np.isfinite(cosines).sum(axis=1).tolist() == [2, 2, 2]


def test_label_next_covers_the_largest_unlabelled_kinds_first():
    points, clump = clumps([60, 40, 20, 10, 30])
    labels, offered = Labels.unlabelled(len(points)), np.ones(len(points), bool)
    labels.complete[0], labels.splits[clump == 4] = True, Split.TEST
    order = most_instructive(labels, points, offered, None, 500)
    assert clump[order[:3]].tolist() == [1, 2, 3]
    assert sorted(order) == list(range(1, 130))
    doubt = (clump == 3).astype(float)
    assert clump[most_instructive(labels, points, offered, doubt, 1)] == 3
