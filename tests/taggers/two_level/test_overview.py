import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels
from tests.writable import writable


@pytest.mark.parametrize("labelled", [120, 6, 0])
def test_every_readable_image_is_in_one_cluster_however_few_are_labelled(demo_folder, labelled):
    min(demo_folder.rglob("*.jpg")).write_bytes(b"not a picture")
    dataset = api.open_dataset(demo_folder)
    writable(dataset.labels).states[labelled:] = UNKNOWN
    if not labelled:
        dataset.labels = Labels.unlabelled(len(dataset))
    overview = api.cluster(dataset)
    assert overview.numbers[0].tolist() == [-1, -1]
    assert len(overview.hierarchy.visual) > 1
    assert sum(leaf.size for leaf in overview.hierarchy.leaves) == len(dataset) - 1
    has = dataset.labels.answers() == YES
    for cluster in overview.hierarchy.visual + overview.hierarchy.leaves:
        number = [int(part) - 1 for part in cluster.name.split(".")]
        rows = np.flatnonzero((overview.numbers[:, : len(number)] == number).all(axis=1))
        assert sorted(cluster.members) == rows.tolist()
        for tag, share in cluster.main_tags:
            assert share == pytest.approx(has[rows, tag].sum() / has[rows].any(axis=1).sum())
