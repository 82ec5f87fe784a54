"""From whatever a file stores to opaque 8-bit sRGB."""

import io
import struct
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms, ImageFilter

BEHIND_TRANSPARENCY = "white"

# AVIF and HEIC name their colours by the code points of ITU-T H.273, not by a profile.
PQ, HLG = 16, 18
TO_SRGB_PRIMARIES = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}  # from BT.2020 and Display P3
PAPER_WHITE_NITS = 203
KNEE = 0.6  # of paper white: what is brighter is squeezed in below the screen's white
TABLE_SIZE = 52  # every fifth level


def eight_bit(values: np.ndarray) -> np.ndarray:
    """Scale deep samples, which Pillow would clip to white."""
    # Instruments put 8 or 12 bits in a 16-bit file, which would look black at full scale.
    whites = (1, 255) if values.dtype.kind == "f" else (255, 4095, 65535)
    scaled = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(scaled.min()), 0), float(scaled.max())
    # A few highlights may overshoot white in a picture of floats.
    typical = float(np.quantile(scaled[::8, ::8], 0.9)) / 2 if values.dtype.kind == "f" else high
    white = next((white for white in whites if white >= typical), high)
    scaled -= low
    scaled *= 255 / (white - low)
    return scaled.clip(0, 255, out=scaled).round(out=scaled).astype(np.uint8)


def from_samples(values: np.ndarray, mode: str, alpha: bool, inverted: bool = False) -> Image.Image:
    """An 8-bit picture of `values` (height, width, bands), whose first bands are those of `mode`.

    With `alpha`, a single band after those is the opacity. With `inverted`, zero is white.
    """
    pixels = eight_bit(values[..., : len(mode)])
    if inverted:
        pixels = 255 - pixels
    if alpha and values.shape[2] == len(mode) + 1 and mode != "CMYK":
        pixels, mode = np.dstack([pixels, eight_bit(values[..., -1])]), f"{mode}A"
    return Image.frombytes(mode, values.shape[1::-1], pixels.tobytes())


def opaque(image: Image.Image) -> Image.Image:
    """In 8-bit grey, RGB or CMYK, whichever the file's colour profile describes."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(eight_bit(np.asarray(image)))
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    flat = Image.new(mode, image.size, BEHIND_TRANSPARENCY)
    flat.paste(layer, mask=layer)
    return flat


def from_profile(image: Image.Image, profile: bytes) -> Image.Image:
    transform = _transform(profile, image.mode)
    return transform.apply(image) if transform else image


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, or cannot be used, as viewers then assume sRGB."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        description = ImageCms.getProfileDescription(source).lower()
        if "srgb" in description and not any(word in description for word in ("linear", "g10")):
            return None
        # Without its one-pixel cache, a transform can be shared by the decoding threads.
        flags = ImageCms.Flags.NOCACHE | ImageCms.Flags.BLACKPOINTCOMPENSATION
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None


def from_code_points(image: Image.Image, header: bytes) -> Image.Image:
    """Wide and high-range colour, which the decoders pass on as it is, and would look dull."""
    codes = header.partition(b"colrnclx")[2][:4]
    primaries, transfer = struct.unpack(">HH", codes) if len(codes) == 4 else (0, 0)
    if primaries not in TO_SRGB_PRIMARIES and transfer not in (PQ, HLG):
        return image
    return image.convert("RGB").filter(_table(primaries, transfer))


@lru_cache(maxsize=4)
def _table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    levels = _light(np.linspace(0, 1, TABLE_SIZE), transfer)
    light = np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)
    light = np.maximum(light @ np.transpose(TO_SRGB_PRIMARIES.get(primaries, np.eye(3))), 0)
    if transfer in (PQ, HLG):
        excess = np.maximum(light - KNEE, 0)
        light += excess / (1 + excess / (1 - KNEE)) - excess
    light = np.minimum(light, 1)
    srgb = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return ImageFilter.Color3DLUT(TABLE_SIZE, srgb.astype(np.float32))


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Linear light, where paper white is 1. The curves are those of ITU-R BT.2100 and sRGB."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        return 10_000 * ratio ** (1 / 0.1593017578125) / PAPER_WHITE_NITS
    if transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return 1000 * np.where(signal > 0.5, upper, signal**2 / 3) ** 1.2 / PAPER_WHITE_NITS
    return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)
