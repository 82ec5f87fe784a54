import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.dataset.listing import list_files

NOISE = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)


def saved(image, path, **options):
    image.save(path, **options)
    return path


def pixels(path, at_least=None):
    return np.asarray(load_image(path, at_least)).astype(int)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_upright(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = saved(Image.fromarray(NOISE), tmp_path / f"a{suffix}", exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(pixels(path), ImageOps.exif_transpose(image))


def test_broken_exif_does_not_cost_the_picture(tmp_path):
    path = saved(Image.fromarray(NOISE), tmp_path / "a.png", exif=b"Exif\0\0not a TIFF header")
    assert np.array_equal(pixels(path), NOISE)


@pytest.mark.parametrize(
    ("mode", "value", "suffix", "expected"),
    [
        ("CMYK", (0, 255, 255, 0), ".jpg", (255, 0, 0)),
        ("I;16", 32768, ".png", (128, 128, 128)),
        ("F", 0.25, ".tif", (64, 64, 64)),
        ("RGBA", (0, 0, 0, 0), ".png", (255, 255, 255)),
        ("LA", (0, 128), ".png", (127, 127, 127)),
        ("RGB", (200, 40, 90), ".avif", (200, 40, 90)),
        ("RGB", (200, 40, 90), ".gif", (200, 40, 90)),
        ("RGB", (200, 40, 90), ".bmp", (200, 40, 90)),
    ],
)
def test_true_colours(tmp_path, mode, value, suffix, expected):
    path = saved(Image.new(mode, (64, 64), value), tmp_path / f"a{suffix}")
    for at_least in (None, 8):
        assert np.abs(pixels(path, at_least) - expected).max() <= 3


def test_deep_tiffs(tmp_path):
    planes = np.moveaxis(NOISE, 2, 0).astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "planes.tif", planes, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(tmp_path / "floats.tif", (NOISE / 255).astype(np.float16), photometric="rgb")
    for name in ("planes.tif", "floats.tif"):
        assert np.array_equal(pixels(tmp_path / name), NOISE)


def test_a_huge_picture_opens_and_is_reduced_no_further_than_asked(tmp_path):
    path = saved(Image.new("1", (9000, 9000), 1), tmp_path / "a.png")
    image = load_image(path, 256)
    assert 256 <= min(image.size) < 1024 and image.getpixel((0, 0)) == (255, 255, 255)


def test_each_kind_of_damage_has_its_cause(tmp_path):
    jpeg = saved(Image.fromarray(NOISE), tmp_path / "a.jpg", quality=100).read_bytes()
    png = saved(Image.fromarray(NOISE), tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    vast = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    cases = {"damaged": jpeg[: len(jpeg) // 2], "empty": b"", "not a picture": b"PK", "limit": vast}
    for cause, content in cases.items():
        (tmp_path / "x.jpg").write_bytes(content)
        with pytest.raises(UnreadableImage, match=cause):
            load_image(tmp_path / "x.jpg")


def test_real_odd_images(shared_data):
    listing = list_files(shared_data / "odd-images")
    small = {
        name.split("/")[1]: np.asarray(load_image(listing.root / name, 32).resize((24, 16)), float)
        for name in listing.images
    }
    assert len(small) == 49
    for number in range(9):
        assert np.abs(small[f"Landscape_{number}.jpg"] - small["Landscape_1.jpg"]).mean() < 3
    assert np.abs(small["flower-rgb-planar-16.tif"] - small["flower-rgb-contig-16.tif"]).max() <= 2
    assert small["10bit-HDR-P3-nclx.avif"].max() > 220  # its sky is grey without tone mapping
