"""Regions: small things are found and placed, and no image has a say in its own scores."""

import pickle
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from annotator_gui.analysis.locating import Crop, CropSearch
from annotator_gui.arrays import unit
from annotator_gui.cache import CachedTable
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Split
from annotator_gui.errors import UserError
from annotator_gui.features.patch_format import PatchFormat
from annotator_gui.features.patch_grids import PatchGrids
from annotator_gui.taggers.regions.heatmap import Heatmap
from annotator_gui.taggers.ridge import live_scoring
from tests.taggers.ridge.worlds import WIDTH, World, meaning
from tests.writable import writable

SIDE, SMALL, FILLING = 6, [0, 1, 2], 3
FORMAT = PatchFormat(SIDE, np.eye(WIDTH, dtype=np.float32), "siglip")
BUSY = np.full(SIDE**2, 120)


class PatchWorld(World):
    """Tags 0 to 2 are each in one patch, and faint in the whole. Tag 3 fills its pictures."""

    def __init__(self, images=240, seed=0):
        super().__init__(images, tags=4, block="siglip", seed=seed)
        random = np.random.default_rng(seed + 100)
        meanings = np.array([meaning(tag) for tag in self.labels.tags])
        self.vectors.values -= 0.8 * self.truth[:, SMALL] @ meanings[SMALL]
        self.patches = unit(random.normal(size=(images, SIDE**2, WIDTH)))
        self.patches += 0.25 * self.truth[:, FILLING, None, None] * meanings[FILLING]
        self.at = np.array([random.permutation(SIDE**2)[:3] for _ in range(images)])
        for row, tag in zip(*np.nonzero(self.truth[:, SMALL]), strict=True):
            self.patches[row, self.at[row, tag]] += 0.6 * meanings[tag]
        self.store()

    def store(self):
        table = CachedTable(f"patches-{hash(self.patches.tobytes())}")
        extractor = SimpleNamespace(patch_format=FORMAT, table=lambda kind: table)
        digests = [str(row) for row in range(len(self.patches))]
        self.vectors.patches = PatchGrids(extractor, digests, digests)
        self.vectors.patches.keep(
            {row: FORMAT.packed(unit(self.patches[int(row)]), BUSY) for row in digests}
        )

    def precisions(self, **settings):
        probability = self.fit(**settings).predict().probability
        return average_precision_score(self.truth, probability, average=None)


def test_packing_keeps_the_vectors_in_half_a_byte_a_number():
    patches = unit(np.random.default_rng(0).normal(size=(SIDE**2, WIDTH)))
    packed = FORMAT.packed(patches, detail := np.arange(SIDE**2))
    back, missing = FORMAT.unpacked([packed, None])
    assert len(packed) == patches.size / 2 + len(detail) and not missing.any()
    assert np.array_equal(FORMAT.detail(packed), detail)
    assert np.vecdot(unit(back), patches).min() > 0.98


@pytest.mark.parametrize("labelled", [0, 40, 240])
def test_small_things_are_found_and_one_that_fills_the_picture_loses_nothing(labelled):
    world = PatchWorld()
    writable(world.labels).states[labelled:] = UNKNOWN
    without, using = world.precisions(regions=False), world.precisions()
    assert (using[SMALL] > without[SMALL] + 0.25).all()
    assert using[FILLING] > without[FILLING] - 0.005


def test_probabilities_stay_calibrated():
    world = PatchWorld(600)
    probability = world.fit().predict().probability
    bins = np.minimum(probability * 5, 4).astype(int).ravel()
    gaps = np.bincount(bins, (probability - world.truth).ravel())
    assert np.abs(gaps).sum() / probability.size < 0.02


def test_the_place_is_the_patch_that_holds_the_thing():
    world = PatchWorld()
    rows, tags = np.nonzero(world.truth[:, SMALL])
    heatmaps = world.fit().locate(rows, tags)
    x, y = (np.array([each.point for each in heatmaps]) * SIDE).astype(int).T
    assert np.mean(y * SIDE + x == world.at[rows, tags]) > 0.95
    assert np.mean([each.clear for each in heatmaps]) > 0.95


def test_a_heatmap_outlines_only_what_hangs_together_with_its_peak():
    matches = np.zeros((10, 10))
    matches[2, 3:6], matches[3, 6], matches[8, 0] = (5, 6, 5), 5, 5.5
    heatmap = Heatmap.of(matches.ravel(), detail := np.full(100, 120))
    assert heatmap.sides == (0.3, 0.2, 0.7, 0.4)
    assert heatmap.point == pytest.approx((0.45, 0.25), abs=0.002)
    assert heatmap.clear and not Heatmap.of(matches.ravel() / 3, detail).clear
    assert Heatmap.of(np.zeros(100), detail).sides == (0, 0, 1, 1)
    detail[:50] = 0  # the upper half is a blank wall
    assert Heatmap.of(matches.ravel(), detail).sides == (0, 0.8, 0.1, 0.9)


@pytest.mark.parametrize("names", [True, False])
def test_an_images_own_tags_and_its_groups_change_neither_its_scores_nor_its_places(names):
    world = PatchWorld()
    world.group(group := np.array([5, 17, 90]))
    world.patches[group] = world.patches[5]
    world.store()
    model, others = world.fit(names=names), np.array([30, 31])
    for rows in (group, np.array([8])):
        pairs = rows.repeat(4), np.tile(np.arange(4), len(rows))
        before, places = model.scores(rows), [each.matches for each in model.locate(*pairs)]
        neighbours = model.locate(others, np.array([0, 0]))[0].matches
        writable(world.labels).states[rows] = 1 - world.labels.states[rows]
        assert model.follow(world.labels, rows)
        assert model.scores(rows) == pytest.approx(before, rel=0.02, abs=1e-3)
        assert np.allclose([each.matches for each in model.locate(*pairs)], places, atol=1e-3)
        assert not np.allclose(model.locate(others, np.array([0, 0]))[0].matches, neighbours)


def test_edits_lead_to_the_detectors_of_a_fresh_fit():
    world, random = PatchWorld(), np.random.default_rng(1)
    model = world.fit(names=False)  # whose weights are chosen anew by a fit
    for _ in range(12):
        rows = random.choice(len(world.truth), 3, replace=False)
        writable(world.labels).states[rows] = random.choice([YES, NO, UNKNOWN], (3, 4))
        assert model.follow(world.labels, rows)
        model.scores(np.arange(50))
    pairs = np.arange(200), np.arange(200) % 4
    fresh = world.fit(names=False)
    places = ([each.matches for each in one.locate(*pairs)] for one in (model, fresh))
    assert np.allclose(*places, atol=1e-3)
    evidence = (one._fit.regions._evidence.best(pairs[0]) for one in (model, fresh))
    assert np.allclose(*evidence, atol=0.01)


def test_a_new_tag_is_found_by_its_name_and_the_others_stay_as_they_were():
    world = PatchWorld()
    whole = world.labels
    world.labels = Labels.from_states(world.truth[:, 1:], whole.tags[1:])
    model = world.fit()
    before = model.predict().probability
    world.labels.add_tags(["tag0"])
    after = model.update(world.labels).probability
    assert after[:, :3] == pytest.approx(before, abs=1e-4)
    assert average_precision_score(world.truth[:, 0], after[:, 3]) > 0.85


def test_a_predictor_scores_new_images_as_the_model_scores_a_test_split():
    world = PatchWorld()
    world.labels.splits[test := np.arange(180, 240)] = Split.TEST
    model = world.fit()
    predictor = pickle.loads(pickle.dumps(model.predictor()))
    theirs = predictor.predict(world.vectors.take(test)).probability
    assert theirs == pytest.approx(model.predict().probability[test], abs=0.005)


def test_the_explanation_gives_the_probability_on_show_and_that_without_regions():
    world = PatchWorld()
    row, model = int(world.truth[:, 0].argmax()), world.fit()
    explanation = model.explain(row, tag=0)
    assert explanation.probability == pytest.approx(model.predict().probability[row], abs=1e-5)
    plain = world.fit(regions=False).predict().probability[row, 0]
    assert explanation.before_regions == pytest.approx(plain, abs=1e-4)


def test_a_model_without_regions_says_what_it_needs(monkeypatch):
    world, pair = PatchWorld(60), (np.array([0]), np.array([0]))
    with pytest.raises(UserError, match="which is off"):
        world.fit(regions=False).locate(*pair)
    with pytest.raises(UserError, match="needs the ridge method, with siglip2"):
        World().fit().locate(*pair)
    monkeypatch.setattr(live_scoring, "MOST_PAIRS", 100)
    with pytest.raises(UserError, match="150 million pairs"):
        world.fit().locate(*pair)


def test_a_box_finds_the_same_thing_elsewhere_in_other_pictures():
    world = PatchWorld()
    row = int(world.truth[:, 1].argmax())
    down, across = divmod(world.at[row, 1], SIDE)
    crop = Crop(row, tuple(np.array([across, down, across + 1, down + 1]) / SIDE))
    search = CropSearch(world.vectors, crop)
    rows = search.matches().rows
    assert rows[0] == row and world.truth[rows[1:11], 1].mean() >= 0.8
    assert search.heatmaps(rows[1:2])[0].matches.argmax() == world.at[rows[1], 1]
    with pytest.raises(UserError, match="needs the siglip2"):
        CropSearch(replace(world.vectors, patches=None), crop)
    for sides in [(0.5, 0, 0.4, 1), (0, 0, 200, 100), (0, 0, 1), (0, 0, np.nan, 1)]:
        with pytest.raises(UserError, match="each from 0 to 1"):
            Crop(0, sides)
