from tests.ui.random_walk.faults import Faults
from tests.ui.random_walk.walk import walk


def test_a_short_random_walk_finds_no_fault(qapp, tmp_path):
    faults = Faults()
    walk(tmp_path.resolve(), actions=500, seed=0, faults=faults)
    assert not faults.reports, "\n\n".join(faults.reports.values())
