import numpy as np
import pytest
from PIL import Image
from scipy.stats import moment

from annotator_gui.features.region_grid import COLOUR_MOMENTS, ORIENTATIONS
from annotator_gui.features.regions import DEVIATION_FLOOR, Regions, describe_regions


def test_colour_moments_are_those_of_each_cell():
    pixels = (np.random.default_rng(0).random((128, 192, 3)) ** 2 * 255).astype(np.uint8)
    cell = pixels[32:64, 64:96].reshape(-1, 3).astype(float)  # row 1, column 2
    features = describe_regions(Image.fromarray(pixels))[1 * 6 + 2]
    assert features[0:3] == pytest.approx(cell.mean(axis=0), rel=1e-4)
    assert features[6:9] == pytest.approx(np.log(cell.std(axis=0) + DEVIATION_FLOOR), rel=1e-4)
    assert features[12:15] == pytest.approx(np.cbrt(moment(cell, 3)), rel=1e-3)


@pytest.mark.parametrize(("turned", "orientation"), [(False, 0), (True, 2)])
def test_stripes_excite_the_filter_of_their_scale_and_direction(turned, orientation):
    stripes = np.tile(128 + 100 * np.sin(np.arange(192) * 2 * np.pi / 6), (128, 1))
    image = Image.fromarray((stripes.T if turned else stripes).astype(np.uint8)).convert("RGB")
    energies = describe_regions(image)[:, COLOUR_MOMENTS:]
    assert set(energies.argmax(axis=1)) == {1 * ORIENTATIONS + orientation}


def test_any_shape_of_picture_gives_a_finite_vector():
    images = [Image.new("RGB", size, "teal") for size in [(1, 1), (3, 900), (640, 480)]]
    vectors = Regions().extract(images)
    assert vectors.shape == (3, Regions.layout[0].size)
    assert np.isfinite(vectors).all()
