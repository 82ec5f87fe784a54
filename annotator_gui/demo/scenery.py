"""The parts that many scenes share: light, sky, mountains, ground and water."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator_gui.demo.canvas import HEIGHT, WIDTH, Light, SceneCanvas
from annotator_gui.demo.shapes import rgb

DAY = Light("day", ("#3d9be0", "#8fd0f2", "#e4f6f5"), "#ffffff", "#b5dcec", "#ffffff")
MINT = Light("day", ("#3fb0c4", "#a5e0d8", "#fdf3cf"), "#fffbec", "#bfe3d8", "#fffdf4")
# Morning looks much like a sunset and is not tagged as one: a mistake worth studying.
MORNING = Light("day", ("#8fb4e3", "#f3cfd0", "#ffe7b8"), "#fff0e0", "#ecd0cc", "#fff5ec")
GOLD = Light("sunset", ("#d9546a", "#f9934f", "#ffdd85"), "#f5c0a4", "#ec8468", "#ffc896", 0.08)
DUSK = Light("sunset", ("#45398a", "#d4628f", "#ffc07a"), "#d8a8bc", "#b0609a", "#f7a0a0", 0.14)
NIGHT = Light("night", ("#0c1440", "#22357a", "#4a68ad"), "#8494d0", "#30478e", "#4d62a6", 0.3)
DEEP = Light("water", ("#4fd0e0", "#1b8cc4", "#134e96"), "#e0f4ff", "#17629f", "#ffffff")
LAGOON = Light("water", ("#9beedd", "#2bb5c4", "#17739f"), "#f0fff8", "#1c86a8", "#ffffff")

BRIGHT = ("#ef5b5b", "#f9a03f", "#ffd24d", "#f27fb2", "#9b6fe0")
ACROSS = np.linspace(0, WIDTH, 81)


@dataclass(frozen=True)
class Ground:
    """A painted band of land, on which things can stand."""

    heights: np.ndarray  # of its upper edge, at each of ACROSS
    distance: float

    def at(self, x: float) -> float:
        return float(np.interp(x, ACROSS, self.heights))


def sky(canvas: SceneCanvas) -> None:
    x, low = canvas.between(50, 350), canvas.horizon
    if canvas.light.name != "day":
        canvas.tags.add(canvas.light.name)
    if canvas.light is NIGHT:
        _night_sky(canvas, x)
    elif canvas.maybe("sun", 0.75 if canvas.light.name == "sunset" else 0.3):
        setting = canvas.light.name == "sunset"
        y = low - canvas.between(65, 105) if setting else canvas.between(35, 70)
        radius = canvas.between(20, 32) if setting else canvas.between(13, 20)
        canvas.glow(x, y, 95, "#fff3c4")
        canvas.oval(x, y, radius * 1.35, radius * 1.35, "#fff6d040")
        canvas.oval(x, y, radius, radius, "#fff8dc")
    elif canvas.light.name == "day" and canvas.maybe("rainbow", 0.05):
        _rainbow(canvas, x)
    if canvas.maybe("clouds", 0.2 if canvas.light is NIGHT else 0.5):
        shape = "cloud" if canvas.light.name == "day" else "streak"
        for left in canvas.random.permutation(4)[: len(canvas.count(2, 4))] * 100:
            place = left + canvas.between(15, 85), canvas.between(35, low * 0.55)
            canvas.figure(shape, *place, canvas.between(36, 80), canvas.light.cloud, None)
    if "sun" in canvas.tags:
        canvas.watch("sun", [(x + side * radius * 0.55, y - radius * 0.6) for side in (-1, 0, 1)])


def _night_sky(canvas: SceneCanvas, x: float) -> None:
    if canvas.maybe("stars", 0.7):
        for across, down, size in canvas.random.random((70, 3)):
            radius = 0.4 + size**3
            canvas.oval(across * WIDTH, down * canvas.horizon * 0.85, radius, radius, "#fffbe6e0")
    if canvas.maybe("moon", 0.65):
        y = canvas.between(35, 70)
        canvas.glow(x, y, 70, "#9db6f2")
        if canvas.between(0, 1) < 0.5:
            canvas.figure("crescent", x, y, 38, distance=None)
        else:
            canvas.oval(x, y, 19, 19, "#fff6d8")
            canvas.oval(x - 6, y - 4, 4, 4, "#e9dfc2")
            canvas.oval(x + 6, y + 7, 3, 3, "#e9dfc2")


def _rainbow(canvas: SceneCanvas, x: float) -> None:
    turn = np.linspace(0, np.pi, 48)
    arc = np.column_stack([np.cos(turn), -np.sin(turn)])
    for band, colour in enumerate(("#ff6b6b", "#ffa94d", "#ffe066", "#69db7c", "#748ffc")):
        radius = canvas.horizon - 6 * band
        outline = np.vstack([arc * radius, arc[::-1] * (radius - 6)])
        canvas.polygon(outline + np.array([x, canvas.horizon + 30]), rgb(colour + "a0"))


def flyers(canvas: SceneCanvas, birds: float = 0.2, balloon: float = 0.05) -> None:
    if canvas.light is NIGHT:
        return
    if canvas.maybe("birds", birds):
        x, y = canvas.between(70, 330), canvas.between(45, 85)
        for _ in canvas.count(3, 7):
            place = x + canvas.between(-55, 55), y + canvas.between(-25, 25)
            canvas.figure("bird", *place, canvas.between(11, 22), "#33405a")
    if canvas.maybe("balloon", balloon):
        for size in (28, 72)[-len(canvas.count(1, 2)) :]:
            place = canvas.between(40, 360), canvas.between(85, 130)
            canvas.figure("balloon", *place, size * canvas.between(0.7, 1.1), canvas.pick(BRIGHT))


def mountains(canvas: SceneCanvas, colour: str = "#5a6fa3", capped: bool = True) -> None:
    base = canvas.horizon + 30
    for distance, tallest in ((0.62, 150), (0.35, 120)):
        for left in canvas.random.permutation(3) * 140:
            height = tallest * canvas.between(0.62, 1)
            peak = np.array([left + canvas.between(0, 120), base - height])
            size = np.array([height * canvas.between(0.95, 1.35), height])
            faces = [(colour, "-1,1 -.5,.46 -.4,.42 -.2,.2 0,0 .2,.22 .34,.33 .45,.5 1,1")]
            if capped:
                faces += [("#ffffff", "0,0 .2,.22 .14,.3 .05,.22 -.04,.33 -.11,.23 -.26,.27")]
            faces += [("#1a205038", "0,0 .2,.22 .34,.33 .45,.5 1,1 .2,1 .04,.6 .1,.4 -.02,.2")]
            for paint, outline in faces:
                points = np.array([pair.split(",") for pair in outline.split()], float)
                canvas.polygon(peak + points * size, canvas.lit(rgb(paint), distance))


def ground(canvas: SceneCanvas, level: float, swell: float, colour: str, distance: float) -> Ground:
    """Rolling land from `level` down. Only the nearest band needs to reach the bottom."""
    waves = [
        weight * np.sin(ACROSS / (length * canvas.between(0.8, 1.3)) + canvas.between(0, 7))
        for weight, length in ((0.75, 75), (0.25, 33))
    ]
    heights = level + swell * np.sum(waves, axis=0)
    top = canvas.lit(rgb(colour), distance)
    bottom = top * (0.8, 0.84, 0.9)
    canvas.fill_below(np.column_stack([ACROSS, heights]), top, bottom, level + 110)
    return Ground(heights, distance)


def water(canvas: SceneCanvas, colour: str) -> None:
    canvas.tags.add("water")
    if canvas.light.name == "sunset":
        colour = "#8a5fc4"  # blue under an orange sky would mix to mud
    canvas.mirror(canvas.horizon, canvas.lit(rgb(colour)))
    for across, down, length in canvas.random.random((26, 3)):
        y = canvas.horizon + 2 + down**1.6 * (HEIGHT - canvas.horizon)
        canvas.oval(across * WIDTH, y, 5 + 24 * length * (0.4 + down), 0.4 + down / 2, "#ffffff48")


def stand(canvas: SceneCanvas, on: Ground, name: str, size: float, colour: str = "#ffffff") -> None:
    """One figure, somewhere in plain view, and sometimes quite small."""
    x = canvas.between(70, 330)
    y = min(on.at(x) + canvas.between(5, 14), HEIGHT - 8)
    canvas.figure(name, x, y, size * canvas.between(0.6, 1.15), colour, on.distance / 2)


def scatter(
    canvas: SceneCanvas,
    on: Ground,
    name: str,
    count: tuple[int, int],
    size: float,
    colours: Sequence[str] = ("#ffffff",),
    spread: float = 10,
) -> None:
    """Several figures, up to `spread` below the ground's edge; the nearer ones come last."""
    for depth in sorted(canvas.between(0, 1) for _ in canvas.count(*count)):
        x = canvas.between(8, WIDTH - 8)
        grown = size * (0.7 + 0.3 * depth + canvas.between(0, 0.25))
        y = on.at(x) + 3 + depth * spread
        canvas.figure(name, x, y, grown, canvas.pick(colours), on.distance)
