import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from annotator_gui import api
from annotator_gui.dataset.labels import Split
from annotator_gui.errors import UserError
from annotator_gui.progress import Cancelled, Progress
from annotator_gui.taggers.two_level.fitness import Fitness
from annotator_gui.taggers.two_level.genetic import Breeder
from annotator_gui.taggers.two_level.votes import f1_of
from tests.writable import writable

QUICK = {"features": "builtin", "population": 4, "generations": 3}


class Watcher(Progress):
    def __init__(self, stop_after=None):
        self.generations, self.notes, self._stop_after = 0, [], stop_after

    def partial(self, result):
        self.generations += 1

    def advance(self, steps=1):
        if self.generations == self._stop_after:
            raise Cancelled

    def note(self, message):
        self.notes.append(message)


def dimensions_used(dataset, progress=None, **settings):
    settings |= {"visual_clusters": 2, "semantic_clusters": 2}
    model = api.fit(dataset, "two-level", "builtin", settings, progress=progress or Watcher())
    return sum(len(descriptor.columns) for descriptor in model.tagger.descriptors_)


def test_breeding_finds_the_bits_that_matter_and_keeps_to_its_quota():
    random, breeder = np.random.default_rng(0), Breeder(quota=12, merits=None, dimensions=60)
    population, best = breeder.first(30, random), []
    for _ in range(60):
        fitness = population[:, ::6].sum(axis=1)
        best.append(fitness.max())
        population = breeder.next(population, fitness, random)
        assert population.sum(axis=1).max() <= 12
    assert best == sorted(best)
    assert best[0] < 7 < 9 <= best[-1]


def test_fitness_is_the_leave_one_out_f1_on_the_chosen_dimensions():
    random = np.random.default_rng(0)
    X, chosen = random.normal(size=(80, 30)).astype(np.float32), np.arange(30) % 3 == 0
    Y = (X[:, :24] > 0.8).astype(np.int8)
    d, neighbours = NearestNeighbors(n_neighbors=10, metric="cosine").fit(X[:, chosen]).kneighbors()
    d = np.sqrt(d)
    votes = np.einsum("ik,ikt->it", (d[:, -1:] - d) / (d[:, -1:] - d[:, :1]), Y[neighbours])
    assert Fitness(X, Y, np.arange(80))(chosen) == pytest.approx(f1_of(votes, Y), abs=0.005)


def test_a_cancelled_run_resumes_to_the_same_result_whatever_the_test_tags(demo_folder, tmp_path):
    unbroken = api.select_dimensions(api.open_dataset(demo_folder), **QUICK)
    dataset = api.open_dataset(demo_folder, project=tmp_path / "other.sqlite")
    writable(dataset.labels).states[dataset.labels.splits == Split.TEST] = 1
    with pytest.raises(Cancelled):
        api.select_dimensions(dataset, **QUICK, progress=Watcher(stop_after=10))
    assert dimensions_used(dataset) == len(unbroken.mask)
    resumed = api.select_dimensions(dataset, **QUICK, progress=(watcher := Watcher()))
    assert watcher.generations == 4 + 3 * len(resumed.lineages) - 10  # 4 begun are shown again
    np.testing.assert_array_equal(resumed.mask, unbroken.mask)
    assert (api.select_dimensions(dataset, **QUICK, seed=1).mask != unbroken.mask).any()


def test_the_command_keeps_a_selection_that_the_tagger_uses_while_it_may(demo_folder, run_cli):
    options = ("--features", "builtin", "--population", 3, "--generations", 1, "--keep", 0.1)
    printed = run_cli("select", demo_folder, *options).stdout
    dataset = api.open_dataset(demo_folder)
    used, everything = dimensions_used(dataset), dimensions_used(dataset, use_selection=False)
    assert 0.09 * everything < used <= 0.1 * everything
    assert f"{used:,} of {everything:,} dimensions kept" in printed
    dataset.labels.splits[:20] = Split.TEST
    assert dimensions_used(dataset, watcher := Watcher()) == everything
    assert "now test or validation images" in watcher.notes[-1]


def test_mistakes_are_named(demo_folder):
    dataset = api.open_dataset(demo_folder)
    with pytest.raises(UserError, match="keep cannot be 3"):
        api.select_dimensions(dataset, keep=3)
    writable(dataset.labels).states[10:] = -1
    with pytest.raises(UserError, match="20 tagged training images"):
        api.select_dimensions(dataset, **QUICK)
