"""The search for copies, on pictures of random shapes."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from annotator_gui import api
from annotator_gui.features.copies import find_copies
from annotator_gui.features.copies.outlines import TURNS, _turned, outline_of, turning_warp
from tests.benchmarks.copies import ALTERATIONS, augmented


def picture(seed):
    chance = random.Random(seed)
    image = Image.new("RGB", (360, 240), "grey")
    draw = ImageDraw.Draw(image)
    for size in range(120, 10, -1):
        x, y = chance.uniform(-size, 360), chance.uniform(-size, 240)
        shape = chance.choice([draw.ellipse, draw.rectangle])
        shape((x, y, x + size, y + size * 0.7), tuple(chance.randint(20, 200) for _ in "RGB"))
    return image


def links_among(folder, images):
    for number, image in enumerate(images):
        image.save(folder / f"{number:03}.jpg", quality=70)
    return find_copies(api.open_dataset(folder))


def are_runs(groups, length):
    """Whether each run of `length` images is one group, and no two runs are the same group."""
    runs = groups.reshape(-1, length)
    return (runs == runs[:, :1]).all() and len(set(groups)) == len(runs)


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_copy_is_linked_to_its_original_alone(tmp_path, alteration):
    random.seed(0)
    pairs = [(image, ALTERATIONS[alteration](image)) for image in map(picture, range(6))]
    assert are_runs(links_among(tmp_path, sum(pairs, ())).groups(), 2)


def test_random_crops_are_linked_without_their_original(tmp_path):
    chance = random.Random(0)
    crops = [augmented(image, chance) for image in map(picture, range(8)) for _ in range(4)]
    assert are_runs(links_among(tmp_path, crops).groups(), 4)


def test_many_sizes_of_a_picture_and_of_its_crop_are_one_group(tmp_path):
    images = [
        part.resize((width, width * 2 // 3))
        for image in map(picture, range(3))
        for part in (image, ALTERATIONS["15% trimmed"](image))
        for width in range(150, 350, 8)
    ]
    assert are_runs(links_among(tmp_path, images).groups(), 50)


def test_a_letterboxed_copy_is_sure_but_a_small_part_is_not(tmp_path):
    image = picture(0)
    altered = [ALTERATIONS[name](image) for name in ("letterboxed", "30% trimmed")]
    original, letterboxed, part = links_among(tmp_path, [image, *altered]).groups(surely=True)
    assert original == letterboxed != part


def test_a_shared_logo_links_nothing(tmp_path):
    images = list(map(picture, range(8)))
    for image in images:
        image.paste(picture(99).reduce(3), (20, 20))
    assert not len(links_among(tmp_path, images).pairs)


def frames(lamps, each):
    """What a fixed camera sees of a small lamp in each of these colours, with a little noise."""
    noise = np.random.default_rng(0)
    for lamp in lamps:
        image = picture(0)
        ImageDraw.Draw(image).ellipse((200, 150, 212, 162), lamp)
        for _ in range(each):
            noisy = np.asarray(image) + noise.normal(0, 2, (240, 360, 3))
            yield Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("lamps", [("red", "green"), ("black", "white")])
def test_frames_that_differ_in_one_spot_are_linked_but_not_sure(tmp_path, lamps):
    links = links_among(tmp_path, frames(lamps, 3))
    assert are_runs(links.groups(), 6)
    assert are_runs(links.groups(surely=True), 3)


def test_evaluation_says_when_most_images_are_one_picture(tmp_path):
    links_among(tmp_path, [*frames(["red", "green"], 6), *map(picture, range(1, 15))])

    def cautions(labelled):
        lines = [f"{row:03}.jpg,{'alarm' if row < 6 else 'normal'}" for row in range(labelled)]
        (tmp_path / "labels.csv").write_text("\n".join(["image,tags", *lines]))
        dataset = api.open_dataset(tmp_path)
        return " ".join(api.evaluate(dataset, api.predict(dataset, features="regions")).cautions)

    assert "12 of the 14 training images are copies" in cautions(14)
    assert "copies" not in cautions(26)


@pytest.mark.parametrize("turn", range(TURNS))
def test_a_turn_means_the_same_for_outlines_and_for_pixels(turn):
    pixels = np.asarray(picture(0).convert("L").resize((64, 64)))
    down, across = np.mgrid[:64, :64]
    x, y = np.tensordot(turning_warp(turn), [across, down, np.ones_like(down)], 1).astype(int)
    np.testing.assert_allclose(
        outline_of(pixels[y, x]), _turned(outline_of(pixels), turn), atol=1e-4
    )
