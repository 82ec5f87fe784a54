import numpy as np
import pytest
from PIL import Image

from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.errors import UserError
from annotator_gui.features import classic
from annotator_gui.features.classic import codebooks
from annotator_gui.features.classic.colour import colour_histogram
from annotator_gui.features.classic.gist import gist
from annotator_gui.features.classic.picture import Picture
from annotator_gui.features.classic.portraits import portraits
from annotator_gui.features.extractor import TrainingImages, columns_of
from annotator_gui.progress import SILENT

NOISE = np.random.default_rng(0).integers(256, size=(128, 192, 3), dtype=np.uint8)


def training(paths):
    return TrainingImages(paths, fingerprints(paths))


@pytest.fixture(scope="module")
def photos(pristine_demo):
    """In the order in which codebooks sample them."""
    paths = sorted(pristine_demo.rglob("*.jpg"))[:12]
    return [path for _, path in sorted(dict(zip(fingerprints(paths), paths, strict=True)).items())]


@pytest.fixture(scope="module")
def extractors(photos):
    few = training(photos[:2])
    return [*classic.descriptors(few, SILENT), *classic.builtin(few, SILENT)]


def test_the_fifteen_descriptors_have_the_papers_sizes_and_portraits(extractors):
    blocks = [block for extractor in extractors[:2] for block in extractor.layout]
    sizes = [100, 300] * 2 + [1000, 3000] * 2 + [512] + [4096, 5184] * 3
    assert [block.size for block in blocks] == sizes
    assert sum(sizes) == 37_152
    assert portraits(Image.fromarray(NOISE)).keys() == {block.name for block in blocks}


@pytest.mark.parametrize("size", [(1, 1), (2000, 3), (131, 257)])
def test_flat_and_oddly_shaped_pictures_give_finite_vectors(extractors, size):
    images = [Image.new("RGB", size), Image.fromarray(NOISE).resize(size)]
    for extractor in extractors:
        vectors = extractor.extract(images).astype(extractor.dtype)
        assert vectors.shape == (2, sum(block.size for block in extractor.layout))
        assert np.isfinite(vectors).all()
        np.testing.assert_array_equal(extractor.extract(images[1:]).astype("f2")[0], vectors[1])


def test_a_colour_histogram_agrees_with_numpy():
    expected = np.histogramdd(NOISE.reshape(-1, 3), 12, [(0, 256)] * 3)[0].ravel()
    np.testing.assert_allclose(colour_histogram(NOISE, (12, 12, 12)), expected / expected.sum())


def test_corners_at_the_top_are_counted_in_the_top_band(extractors):
    pixels = np.zeros_like(NOISE)
    pixels[:30] = NOISE[:30]
    words = extractors[0]
    vector = words.extract([Image.fromarray(pixels)])[0]
    whole, banded = (vector[span] for span in columns_of(words.layout)[-2:])
    assert whole.sum() == pytest.approx(1)
    np.testing.assert_allclose(banded.reshape(3, -1), [whole, 0 * whole, 0 * whole])


@pytest.mark.parametrize(("axis", "orientation"), [(1, 0), (0, 4)])
def test_gist_finds_the_direction_and_scale_of_stripes(axis, orientation):
    stripes = 128 + 100 * np.sin(np.indices((128, 128))[axis] * 2 * np.pi / 11.4)
    energies = gist(Picture(Image.fromarray(stripes.astype(np.uint8)).convert("RGB")))
    assert divmod(energies.reshape(32, 16).sum(axis=1).argmax(), 8) == (2, orientation)


def test_codebooks_outlast_new_images_but_not_the_withdrawal_of_their_own(
    photos, monkeypatch, tmp_path
):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(codebooks, "SAMPLE_IMAGES", 4)
    monkeypatch.setattr(codebooks, "PATCHES_PER_WORD", 2)

    def digest(paths):
        return codebooks.codebooks_for(training(paths), SILENT).digest

    first = digest(photos[1:])
    assert digest(photos) == first
    assert digest(photos[2:]) != first  # as when one of its images becomes a test image
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "emptied"))
    assert digest(photos[:0:-1]) == first


def test_the_codebooks_in_use_outlast_the_cache(photos, monkeypatch, tmp_path):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(codebooks, "SAMPLE_IMAGES", 4)
    monkeypatch.setattr(codebooks, "PATCHES_PER_WORD", 2)
    codebooks.codebooks_for(training(photos[1:]), SILENT)
    inherited = codebooks.codebooks_for(training(photos), SILENT)
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "emptied"))
    assert codebooks.codebooks_for(training(photos), SILENT).digest == inherited.digest


def test_codebooks_need_a_training_image():
    with pytest.raises(UserError, match="training images"):
        classic.descriptors(training([]), SILENT)
