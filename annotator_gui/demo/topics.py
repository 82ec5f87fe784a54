"""What the pictures are about.

Several topics share a look and little else. A tiger's grassland, an autumn wood, a desert and a
sunset are all orange; the open sea, a lake and a reef are all blue.
"""

from collections.abc import Callable

import numpy as np
from PIL import Image

from annotator_gui.demo import scenery
from annotator_gui.demo.canvas import HEIGHT, WIDTH, SceneCanvas
from annotator_gui.demo.scenery import BRIGHT, flyers, ground, mountains, scatter, stand, water
from annotator_gui.demo.shapes import rgb

LEAVES = ("#3f9b5c", "#2f8657", "#62ad55")
NEEDLES = ("#1f6b57", "#2a7d5f", "#1b5a52")
AUTUMN = ("#e8642a", "#f59e2e", "#c9413f", "#f7bf3f")
ROOFS = ("#d1503f", "#41608f", "#b5653a")


def meadow(canvas: SceneCanvas) -> None:
    canvas.tags.add("grass")
    if canvas.maybe("mountains", 0.3):
        mountains(canvas)
    flyers(canvas, balloon=0.14)
    far = ground(canvas, canvas.horizon - 4, 16, "#6fb871", 0.4)
    middle_colour = canvas.pick(("#9ccf5c", "#b9d45e", "#7cc565"))
    if wooded := canvas.maybe("trees", 0.65):
        scatter(canvas, far, "poplar", (3, 8), 28, LEAVES)
    middle = ground(canvas, canvas.horizon + 28, 15, middle_colour, 0.12)
    if wooded:
        scatter(canvas, middle, canvas.pick(("tree", "poplar")), (2, 4), 74, LEAVES)
    if canvas.maybe("house", 0.3):
        stand(canvas, middle, "house", 70, canvas.pick(ROOFS))
    elif canvas.maybe("windmill", 0.08 if wooded else 0.4):
        stand(canvas, middle, "windmill", 120)
    near = ground(canvas, 254, 11, "#63b356", 0)
    scatter(canvas, near, "tuft", (8, 14), 12, ("#3d9150",), 45)
    if canvas.maybe("sheep", 0.3):
        scatter(canvas, near, "sheep", (2, 4), 46, spread=22)
    if canvas.maybe("flowers", 0.35 if len(canvas.tags) > 3 else 0.9):
        scatter(canvas, near, "flower", (9, 20), 22, (canvas.pick(BRIGHT), "#ffffff"), 48)


def coast(canvas: SceneCanvas) -> None:
    flyers(canvas, birds=0.4, balloon=0.02)
    if canvas.between(0, 1) < 0.5:
        x = canvas.between(0, WIDTH)
        for shift, size in ((-34, 40), (40, 30), (0, 64)):
            canvas.figure("island", x + shift, canvas.horizon, size * 2, "#3f8f80", 0.45)
    water(canvas, canvas.pick(("#129cc4", "#14b3be", "#1f7fc4")))
    if canvas.maybe("lighthouse", 0.2):
        x = canvas.between(50, 350)
        canvas.figure("lighthouse", x, canvas.horizon + 8, canvas.between(70, 125))
    _boats(canvas, 0.5)
    if canvas.maybe("beach", 0.6):
        surf = ground(canvas, 256, 10, "#f2fdff", 0)
        edge = np.column_stack([scenery.ACROSS, surf.heights + 5 + np.sin(scenery.ACROSS / 11)])
        canvas.fill_below(edge, canvas.lit(rgb("#ecca92")), canvas.lit(rgb("#fbe7b8")), HEIGHT)
        scatter(canvas, surf, "rock", (1, 3), 13, ("#b99b84",), 40)
        if canvas.maybe("palm", 0.6):
            _palms(canvas, 288, 175)


def _boats(canvas: SceneCanvas, chance: float) -> None:
    if canvas.maybe("boat", chance):
        for depth in sorted(canvas.between(0, 1) for _ in canvas.count(1, 2)):
            place = canvas.between(40, 360), canvas.horizon + 10 + 32 * depth
            canvas.figure("boat", *place, 28 + 52 * depth, canvas.pick(BRIGHT))


def _palms(canvas: SceneCanvas, y: float, size: float) -> None:
    side = 1 if canvas.between(0, 1) < 0.5 else -1
    for step in canvas.count(1, 2):
        x = WIDTH / 2 - side * (canvas.between(140, 170) - 50 * step)
        height = size * canvas.between(0.85, 1.1) * 0.72**step
        canvas.figure("palm", x, y, height, canvas.pick(LEAVES), facing=side)


def lake(canvas: SceneCanvas) -> None:
    if canvas.maybe("mountains", 0.88):
        mountains(canvas, canvas.pick(("#5a6fa3", "#6f67a8", "#4a7f96")))
    flyers(canvas)
    shore = ground(canvas, canvas.horizon - 8, 5, "#3f8a66", 0.25)
    if wooded := canvas.maybe("trees", 0.8):
        scatter(canvas, shore, "pine", (14, 26), 32, NEEDLES, 3)
    water(canvas, "#2a8fbd")
    _boats(canvas, 0.2)
    if canvas.maybe("grass", 0.55):
        bank = ground(canvas, 270, 12, "#4a9c5c", 0)
        if wooded:
            scatter(canvas, bank, "pine", (1, 3), 115, NEEDLES)
        if canvas.maybe("tent", 0.35):
            stand(canvas, bank, "tent", 75, canvas.pick(BRIGHT[:3]))
        elif canvas.maybe("deer", 0.2):
            stand(canvas, bank, "deer", 80)


def winter(canvas: SceneCanvas) -> None:
    canvas.tags.add("snow")
    if canvas.maybe("mountains", 0.65):
        mountains(canvas, "#8aa3cf")
    far = ground(canvas, canvas.horizon + 4, 12, "#e4f0ff", 0.25)
    if wooded := canvas.maybe("trees", 0.7):
        scatter(canvas, far, "snowy pine", (6, 14), 38, NEEDLES)
    middle = ground(canvas, canvas.horizon + 36, 13, "#f5faff", 0.05)
    if wooded:
        scatter(canvas, middle, "snowy pine", (2, 5), 88, NEEDLES)
        if canvas.maybe("house", 0.35):
            stand(canvas, middle, "house", 72, ROOFS[0])
    near = ground(canvas, 262, 9, "#ffffff", 0)
    if not wooded and canvas.maybe("penguin", 0.8):
        scatter(canvas, near, "penguin", (2, 5), 54, spread=14)
    elif canvas.maybe("fox", 0.16):
        stand(canvas, near, "fox", 80)
    elif canvas.maybe("deer", 0.14):
        stand(canvas, near, "deer", 85)
    if canvas.between(0, 1) < 0.5:  # falling snow, easily taken for stars
        for x, y, size in canvas.random.random((60, 3)):
            canvas.oval(x * WIDTH, y * HEIGHT, 0.6 + size, 0.6 + size, "#ffffffd0")


def desert(canvas: SceneCanvas) -> None:
    canvas.tags.add("desert")
    if egypt := canvas.maybe("pyramid", 0.25):
        x = canvas.between(90, 310)
        for shift, size in ((-75, 70), (80, 55), (0, 115)):
            canvas.figure("pyramid", x + shift, canvas.horizon + 10, size, distance=0.15)
    elif canvas.maybe("mountains", 0.3):
        mountains(canvas, "#c4684c", capped=False)
    flyers(canvas, birds=0.08)
    ground(canvas, canvas.horizon + 2, 8, "#f7c880", 0.15)
    middle = ground(canvas, canvas.horizon + 32, 18, "#f5ac5c", 0.05)
    if canvas.maybe("camel", 0.55 if egypt else 0.2):
        scatter(canvas, middle, "camel", (1, 3), 62)
    near = ground(canvas, 264, 14, "#e58a48", 0)
    scatter(canvas, near, "rock", (1, 4), 16, ("#b5603c",), 30)
    if not egypt and canvas.maybe("cactus", 0.75):
        scatter(canvas, near, "cactus", (1, 4), 82, spread=18)
    elif canvas.maybe("palm", 0.25):
        _palms(canvas, 290, 135)


def autumn_wood(canvas: SceneCanvas) -> None:
    canvas.tags.update(("autumn", "trees"))
    flyers(canvas, balloon=0)
    far = ground(canvas, canvas.horizon, 12, "#e0a04a", 0.35)
    scatter(canvas, far, "poplar", (10, 16), 58, AUTUMN)
    middle = ground(canvas, canvas.horizon + 34, 10, "#e8963c", 0.1)
    scatter(canvas, middle, canvas.pick(("tree", "birch")), (4, 7), 112, AUTUMN)
    if canvas.maybe("house", 0.12):
        stand(canvas, middle, "house", 72, ROOFS[1])
    near = ground(canvas, 258, 8, "#b8622f", 0)
    for x, y in canvas.random.random((30, 2)):
        canvas.oval(x * WIDTH, 268 + 32 * y, 2.8, 1.2, canvas.pick(AUTUMN) + "b0")
    if canvas.maybe("fox", 0.35):
        stand(canvas, near, "fox", 92)
    elif canvas.maybe("deer", 0.35):
        stand(canvas, near, "deer", 95)


def grassland(canvas: SceneCanvas) -> None:
    canvas.tags.add("grass")
    if canvas.maybe("mountains", 0.25):
        mountains(canvas, "#9a7590", capped=False)
    flyers(canvas)
    ground(canvas, canvas.horizon, 5, "#e3b552", 0.25)
    middle = ground(canvas, canvas.horizon + 26, 6, "#eeb045", 0.08)
    if canvas.maybe("trees", 0.6):
        scatter(canvas, middle, "acacia", (1, 3), 92, ("#6f8a3a", "#587a3c"))
    scatter(canvas, middle, "tuft", (10, 16), 13, ("#c98a2e",), 30)
    near = ground(canvas, 252, 6, "#d9922f", 0)
    if canvas.maybe("tiger", 0.7):
        stand(canvas, near, "tiger", 135)
    scatter(canvas, near, "reed", (18, 28), 38, ("#a8701f", "#f5c75c", "#8a7a2a"), 55)


def city(canvas: SceneCanvas) -> None:
    canvas.tags.add("city")
    flyers(canvas, birds=0.12)
    base = canvas.horizon + 14
    glass = rgb("#ffd98a") if canvas.light.name != "day" else rgb("#d9f0fa")
    square = np.array([(0, 0), (1, 0), (1, -1), (0, -1)])
    for distance, tallest in ((0.6, 140), (0.1, 105)):
        x = canvas.between(-20, 0)
        while x < WIDTH:
            bays, height = len(canvas.count(2, 4)), tallest * canvas.between(0.35, 1)
            wall = rgb(canvas.pick(("#44598a", "#5c74a3", "#6b5f94", "#38486f", "#b5776b")))
            canvas.polygon(square * (bays * 9 + 5, height) + (x, base), canvas.lit(wall, distance))
            if distance < 0.5:
                for bay, floor in np.argwhere(canvas.random.random((bays, int(height / 12))) < 0.5):
                    canvas.polygon(square * 4.5 + (x + 5 + bay * 9, base - 3 - floor * 12), glass)
            x += bays * 9 + canvas.between(5, 11)
    if canvas.between(0, 1) < 0.55:
        canvas.horizon = base
        water(canvas, "#2277b0")
        _boats(canvas, 0.3)
    else:
        canvas.tags.update(("grass", "trees"))
        park = ground(canvas, base - 4, 3, "#7cc565", 0.15)
        scatter(canvas, park, "tree", (6, 10), 36, LEAVES)
        lawn = ground(canvas, 262, 10, "#58a85a", 0)
        scatter(canvas, lawn, "poplar", (2, 4), 72, LEAVES, 25)


def reef(canvas: SceneCanvas) -> None:
    canvas.tags.update(("water", "underwater"))
    for _ in canvas.count(3, 5):
        x, width = canvas.between(0, WIDTH), canvas.between(8, 30)
        ray = [(x, 0), (x + width, 0), (x + 3 * width - 90, HEIGHT), (x - 90, HEIGHT)]
        canvas.polygon(np.array(ray), rgb("#ffffff14"))
    far = ground(canvas, 232, 18, "#1a5f8f", 0.6)
    scatter(canvas, far, "kelp", (4, 9), 95, ("#1f9c8a",))
    if canvas.maybe("whale", 0.16):
        canvas.figure("whale", canvas.between(120, 280), canvas.between(80, 140), 175)
    floor = ground(canvas, 272, 9, "#d9cfa0", 0.25)
    scatter(canvas, floor, "rock", (2, 4), 45, ("#4a5f94",))
    if canvas.maybe("coral", 0.6):
        scatter(canvas, floor, "coral", (3, 7), 56, ("#ff7a7a", "#ff9f5c", "#ff8fcf"), 22)
    if canvas.maybe("fish", 0.8):
        for size, most in ((18, 9), (46, 3)):
            colour, facing = canvas.pick(BRIGHT), 1 if canvas.between(0, 1) < 0.5 else -1
            for _ in canvas.count(most // 3, most):
                place = canvas.between(30, 370), canvas.between(40, 220)
                canvas.figure("fish", *place, size * canvas.between(0.7, 1.2), colour, 0, facing)
    if canvas.maybe("jellyfish", 0.16):
        for _ in canvas.count(1, 3):
            place = canvas.between(40, 360), canvas.between(90, 190)
            canvas.figure("jellyfish", *place, canvas.between(35, 65))
    for x, y, size in canvas.random.random((14, 3)):
        canvas.oval(x * WIDTH, y * 230, 1 + 2.5 * size, 1 + 2.5 * size, "#ffffff40")


TOPICS: dict[Callable[[SceneCanvas], None], float] = {
    meadow: 0.17,
    coast: 0.16,
    lake: 0.14,
    winter: 0.10,
    desert: 0.10,
    reef: 0.09,
    autumn_wood: 0.08,
    grassland: 0.08,
    city: 0.08,
}
LIGHTS = {
    scenery.DAY: 0.30,
    scenery.MINT: 0.17,
    scenery.MORNING: 0.13,
    scenery.GOLD: 0.13,
    scenery.DUSK: 0.12,
    scenery.NIGHT: 0.15,
}


def paint_scene(random: np.random.Generator) -> tuple[Image.Image, set[str]]:
    """A picture on a random topic, and the tags of what it shows."""
    topic = list(TOPICS)[random.choice(len(TOPICS), p=list(TOPICS.values()))]
    if topic is reef:
        canvas = SceneCanvas(random, (scenery.DEEP, scenery.LAGOON)[random.integers(2)], HEIGHT)
    else:
        light = list(LIGHTS)[random.choice(len(LIGHTS), p=list(LIGHTS.values()))]
        canvas = SceneCanvas(random, light, random.uniform(170, 198))
        scenery.sky(canvas)
    topic(canvas)
    return canvas.finish(), canvas.tags
