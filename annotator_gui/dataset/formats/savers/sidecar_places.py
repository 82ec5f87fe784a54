"""Where each image's sidecar is, or is to be. It is worked out from names, without the disk."""

from bisect import bisect
from collections import Counter
from functools import cached_property

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import fold, folder_of, stem_of
from annotator_gui.dataset.formats.reading import LabelSource


class SidecarPlaces:
    def __init__(self, dataset: Dataset, suffix: str) -> None:
        self._images, self._suffix = dataset.names, suffix
        self._read_from = dataset.imported.sidecar_of()
        given = LabelSource.of(dataset.asked).paths
        self._were_named = bool(given) and all(path.is_file() for path in given)

    def read_for(self, row: int) -> str:
        """The name of the sidecar that the image's labels came from, or ""."""
        name = self._read_from[row]
        return "" if name == self._images[row] else name

    @cached_property
    def rows(self) -> list[int]:
        """The images whose labels came from a sidecar."""
        pairs = enumerate(zip(self._read_from, self._images, strict=True))
        return [row for row, (name, image) in pairs if name and name != image]

    def names_for(self, row: int) -> list[str]:
        """The names that a new sidecar may have, `a.jpg.txt` first. Raises `UnreadableFile`."""
        if self._were_named:
            raise UnreadableFile("only those given with --labels are read: give their folder")
        image = self._images[row]
        placed = self._folder_for(row) + _file_name(image)
        is_shared = self._uses_of_stems[fold(stem_of(image))] > 1
        return [name + self._suffix for name in (placed, stem_of(placed))[: 2 - is_shared]]

    def name_like_the_others(self, row: int) -> str:
        model = self._model_for(row)
        is_whole = _file_name(stem_of(self._read_from[model])) == _file_name(self._images[model])
        return self.names_for(row)[0 if is_whole else -1]

    def _model_for(self, row: int) -> int:
        """The nearest image that has a sidecar, from the same folder if there is one."""
        place, folder = bisect(self.rows, row), folder_of(self._images[row])
        near = self.rows[max(place - 1, 0) : place + 1] or [row]
        return max(near, key=lambda other: folder_of(self._images[other]) == folder)

    def _folder_for(self, row: int) -> str:
        """Beside the image, or as `labels/train/` is to `images/train/`."""
        image, model = self._images[row], self._model_for(row)
        images, sidecars = (
            folder_of(name).split("/")[:-1]
            for name in (self._images[model], self._read_from[model] or self._images[model])
        )
        if images == sidecars:
            return folder_of(image)
        is_mirrored = False
        while images and images[-1:] == sidecars[-1:]:
            images, sidecars, is_mirrored = images[:-1], sidecars[:-1], True
        own = folder_of(image).split("/")[:-1]
        if own[: len(images)] == images:
            sidecars, is_mirrored = sidecars + own[len(images) :], is_mirrored or not images
        else:
            is_mirrored = False
        if not is_mirrored and self._uses_of_file_stems[_file_name(fold(stem_of(image)))] > 1:
            raise UnreadableFile("it would be taken for another image's of the same name")
        return "".join(f"{step}/" for step in sidecars)

    @cached_property
    def _uses_of_stems(self) -> Counter[str]:
        """`a.jpg.txt` is not for `a.jpg.png` where there is an `a.jpg`, so whole names count."""
        names = fold("\0".join(self._images)).split("\0")
        return Counter([*names, *map(stem_of, names)])

    @cached_property
    def _uses_of_file_stems(self) -> Counter[str]:
        return Counter(_file_name(stem_of(n)) for n in fold("\0".join(self._images)).split("\0"))


def _file_name(name: str) -> str:
    return name.rpartition("/")[2]
