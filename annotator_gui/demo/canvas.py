"""A picture being painted, back to front, under one light."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from annotator_gui.demo.shapes import figures, rgb

WIDTH, HEIGHT = 400, 300  # the units in which scenes are laid out; y is down
SCALE = 2.56  # pixels per unit while painting; halving that at the end smooths the edges
SPREAD = 1.125  # widens the layout to a photo's 3:2, while figures keep their shapes
SCALES = np.array([SCALE * SPREAD, SCALE])
PIXELS = (round(WIDTH * SCALE * SPREAD), round(HEIGHT * SCALE))


@dataclass(frozen=True)
class Light:
    name: str
    sky: tuple[str, ...]  # from the top down to the horizon
    tint: str  # multiplies the colour of everything on the ground
    haze: str  # what distant things fade to
    cloud: str
    veil: float = 0  # how much of the haze lies on even the nearest things


@cache
def _halo(radius: int) -> Image.Image:
    distance = np.hypot(*np.ogrid[-1 : 1 : 2j * radius, -1 : 1 : 2j * radius])
    return Image.fromarray((170 * np.clip(1 - distance, 0, 1) ** 2).astype(np.uint8))


def _gradient(colours: Sequence[np.ndarray], height: int) -> Image.Image:
    stops, rows = np.linspace(0, 1, len(colours)), np.linspace(0, 1, height)
    column = np.column_stack([np.interp(rows, stops, band) for band in np.transpose(colours)])
    strip = Image.fromarray(column.clip(0, 255).astype(np.uint8)[:, None])
    return strip.resize((PIXELS[0], height), Image.Resampling.NEAREST)


class SceneCanvas:
    """Also collects the tags of what is painted, so that the labels follow from the picture."""

    def __init__(self, random: np.random.Generator, light: Light, horizon: float) -> None:
        self.random = random
        self.light = light
        self.horizon = horizon
        self.tags: set[str] = set()
        self._watched: dict[str, dict[tuple[int, int], object]] = {}
        cast = random.uniform(0.97, 1.03, 3)  # no two pictures have quite the same palette
        self._tint = rgb(light.tint) / 255 * cast
        self._haze = rgb(light.haze) * cast
        sky = [rgb(colour) * cast for colour in light.sky]
        self._image = Image.new("RGB", PIXELS, light.sky[-1])
        self._image.paste(_gradient(sky, int(horizon * SCALE)))
        self._opaque = ImageDraw.Draw(self._image)
        self._blending = ImageDraw.Draw(self._image, "RGBA")

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random.random()

    def count(self, low: int, high: int) -> range:
        return range(self.random.integers(low, high + 1))

    def pick(self, choices: Sequence[str]) -> str:
        return choices[int(self.random.integers(len(choices)))]

    def maybe(self, tag: str, chance: float) -> bool:
        """Decide whether the picture shows `tag`. If so, the caller must paint it."""
        if shown := self.random.random() < chance:
            self.tags.add(tag)
        return shown

    def watch(self, tag: str, places: Sequence[tuple[float, float]]) -> None:
        """Drop `tag` in the end if all of these places have been painted over."""
        points = [(int(x * SCALE * SPREAD), int(y * SCALE)) for x, y in places]
        self._watched[tag] = {point: self._image.getpixel(point) for point in points}

    def lit(self, colour: np.ndarray, distance: float = 0) -> np.ndarray:
        """A colour as it looks in this light, from near (0) to lost in haze (1)."""
        lit, distance = colour.copy(), distance + (1 - distance) * self.light.veil
        lit[:3] = colour[:3] * self._tint * (1 - distance) + self._haze * distance
        return lit

    def polygon(self, points: np.ndarray, colour: np.ndarray) -> None:
        ink = tuple(min(int(band), 255) for band in colour.tolist())
        draw = self._opaque if len(ink) == 3 else self._blending
        draw.polygon((points * SCALES).ravel().tolist(), ink)

    def oval(self, x: float, y: float, across: float, down: float, colour: str) -> None:
        x *= SPREAD
        box = [edge * SCALE for edge in (x - across, y - down, x + across, y + down)]
        self._blending.ellipse(box, colour)

    def glow(self, x: float, y: float, radius: int, colour: str) -> None:
        x, pixels = x * SPREAD, int(radius * SCALE)
        self._image.paste(colour, (int(x * SCALE) - pixels, int(y * SCALE) - pixels), _halo(pixels))

    def fill_below(self, edge: np.ndarray, top: np.ndarray, bottom: np.ndarray, to: float) -> None:
        """Paint from a line (points, 2) across the picture down to `to`, in a gradient."""
        start = int(edge[:, 1].min() * SCALE)
        height = int(min(to, HEIGHT) * SCALE) + 1 - start
        outline = np.vstack([edge, [(WIDTH, HEIGHT + 1), (0, HEIGHT + 1)]]) * SCALES - (0, start)
        mask = Image.new("1", (PIXELS[0], height))
        ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), 1)
        self._image.paste(_gradient([top, bottom], height), (0, start), mask)

    def mirror(self, level: float, water: np.ndarray) -> None:
        """Reflect what stands above `level` in still water below it."""
        line = int(level * SCALE)
        above = self._image.crop((0, 2 * line - PIXELS[1], PIXELS[0], line))
        tint = _gradient([water, water * 0.7], above.height)
        reflected = above.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        self._image.paste(Image.blend(reflected, tint, 0.5), (0, line))

    def figure(
        self,
        name: str,
        x: float,
        y: float,
        size: float,
        colour: str = "#ffffff",
        distance: float | None = 0,
        facing: int = 0,
    ) -> None:
        """Paint a figure standing at (x, y). With no `distance` it shines by its own light."""
        facing = facing or (1 if self.random.random() < 0.5 else -1)
        stretch = np.array([facing / SPREAD, -1]) * size / 100
        chosen = rgb(colour)
        for own, outline in figures()[name]:
            paint = chosen if own is None else own
            paint = paint if distance is None else self.lit(paint, distance)
            self.polygon(outline * stretch + (x, y), paint)

    def finish(self) -> Image.Image:
        for tag, before in self._watched.items():
            if all(self._image.getpixel(point) != colour for point, colour in before.items()):
                self.tags.discard(tag)
        return self._image.reduce(2)
