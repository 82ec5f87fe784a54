import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from annotator_gui.dataset.images import UnreadableImage, load_image, open_image, upright_size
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
    with open_image(path) as header:
        assert upright_size(header) == load_image(path).size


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
        *(
            ("RGB", (200, 40, 90), suffix, (200, 40, 90))
            for suffix in (".bmp", ".dib", ".jp2", ".j2k", ".ppm", ".tga", ".pcx", ".qoi", ".sgi")
        ),
        ("I;16", 32768, ".pgm", (128, 128, 128)),
        ("I;16", 32768, ".jp2", (128, 128, 128)),
        ("F", 0.25, ".pfm", (64, 64, 64)),
        ("RGBA", (0, 0, 0, 0), ".tga", (255, 255, 255)),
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


@pytest.mark.parametrize("compression", [None, "lzw", "zlib"])
@pytest.mark.parametrize("white", [255, 4095, 65535, 1.0])
@pytest.mark.parametrize("photometric", ["rgb", "minisblack", "miniswhite"])
def test_tiffs_of_every_depth_are_upright_and_reach_white(
    tmp_path, compression, white, photometric
):
    meant = NOISE if photometric == "rgb" else NOISE[..., :1]
    samples = np.rot90(255 - meant if photometric == "miniswhite" else meant).squeeze() / 255
    if white != 1:
        samples = (samples * white).round()
    tifffile.imwrite(
        path := tmp_path / "a.tif",
        samples.astype({255: np.uint8, 1: np.float32}.get(white, np.uint16)),
        photometric=photometric,
        compression=compression,
        predictor=bool(compression),
        extratags=[(0x0112, "H", 1, 6)],
    )
    assert np.abs(pixels(path) - meant).max() <= 1
    with open_image(path) as header:
        assert upright_size(header) == (32, 24)


def test_twelve_bits_in_a_png_reach_white(tmp_path):
    samples = np.dstack([(NOISE * (4095 / 255)).round(), np.full((24, 32), 65535)])
    for bands in (3, 4):
        encoded = imagecodecs.png_encode(samples[..., :bands].astype(np.uint16))
        (tmp_path / "a.png").write_bytes(encoded)
        assert np.array_equal(pixels(tmp_path / "a.png"), NOISE)


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("shape", [(24, 32, 3), (16, 16), (700, 9, 3), (5, 9000), (9, 16, 3)])
def test_jpeg_xl(tmp_path, container, shape):
    meant = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    encoded = imagecodecs.jpegxl_encode(meant, lossless=True, effort=1, usecontainer=container)
    (path := tmp_path / "a.jxl").write_bytes(encoded)
    with open_image(path) as header:
        assert upright_size(header) == shape[1::-1]
    assert (pixels(path) == np.atleast_3d(meant)).all()
    path.write_bytes(encoded[: len(encoded) // 2])
    with pytest.raises(UnreadableImage, match="damaged"):
        load_image(path)


def test_a_turned_photo_stays_upright_as_jpeg_xl(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = saved(Image.linear_gradient("L").resize((40, 24)), tmp_path / "a.jpg", exif=exif)
    (path := tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode_jpeg(photo.read_bytes()))
    assert np.abs(pixels(path) - pixels(photo)).max() <= 3
    with open_image(path) as header:
        assert upright_size(header) == (24, 40)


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
