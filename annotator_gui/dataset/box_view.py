"""One image's boxes as they lie on its upright picture."""

from contextlib import suppress

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.images import UnreadableImage, open_image, orientation_of, upright_size


def upright_boxes(dataset: Dataset, row: int) -> list[Box]:
    """Under their tags' present names. Those of a deleted tag are left out."""
    boxes, vocabulary = dataset.imported.boxes.of_image(row), dataset.labels.vocabulary
    orientation = _orientation_ignored(dataset, row) if len(boxes) else 1
    sides = boxes.sides
    if orientation > 4:  # each of these swaps the axes, and then may mirror them
        sides = sides[:, [1, 0, 3, 2]]
        if orientation in (6, 7):
            sides[:, [0, 2]] = 1 - sides[:, [2, 0]]
        if orientation in (7, 8):
            sides[:, [1, 3]] = 1 - sides[:, [3, 1]]
    columns = vocabulary.column_of_id[boxes.tag_ids].tolist()
    pairs = zip(columns, sides.tolist(), strict=True)
    return [Box(vocabulary.names[column], *each) for column, each in pairs if column >= 0]


def _orientation_ignored(dataset: Dataset, row: int) -> int:
    """The photo's EXIF orientation, if its boxes were drawn without it; else 1.

    Tools differ in this. One that ignored a quarter turn gives the picture's shape the other way.
    """
    stated = dataset.imported.fields.of_image(row)
    with suppress(KeyError, ValueError, UnreadableImage):
        excess = float(stated["width"]) - float(stated["height"])
        with open_image(dataset.path(row)) as opened:
            width, height = upright_size(opened)
            return orientation_of(opened) if excess * (width - height) < 0 else 1
    return 1
