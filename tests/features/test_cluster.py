"""`annotator index --scheduler`, on a Dask cluster on loopback."""

import numpy as np
import psutil
import pytest

from annotator_gui import api
from annotator_gui.features.store import compute_vectors

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_fills_the_cache_with_the_same_vectors(
    pristine_demo, run_cli, tmp_path, monkeypatch
):
    dataset = api.open_dataset(pristine_demo)
    here = api.index(dataset, "builtin").values
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path))

    class KillsAWorker(api.Progress):
        total = 0

        def stage(self, title, total=0):
            self.total = 0 if title == "Checking files" else total

        def advance(self, steps=1):
            if self.total and steps and victims:
                psutil.Process(victims.pop()).kill()

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
    ) as cluster:
        victims = [cluster.workers[0].pid]
        there = api.index(dataset, "builtin", cluster.scheduler_address, progress=KillsAWorker())
        result = run_cli(
            "index",
            pristine_demo,
            "--features",
            "regions",
            "--scheduler",
            cluster.scheduler_address,
        )
    assert victims == []
    np.testing.assert_array_equal(there.values, here)
    assert f"ready for {len(dataset)} images" in result.stdout
    for features in ("builtin", "regions"):
        assert compute_vectors(dataset, features, at_most=0).readable.all()
