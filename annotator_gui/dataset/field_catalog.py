"""Every field that a dataset has or could derive, by name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, count

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.picture_fields import MEANINGS, Survey, surveyed_fields
from annotator_gui.dataset.query import did_you_mean, name_key
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

# Put before a name, these reach a field that another of the same name would hide.
COLUMN, DERIVED = "column.", "derived."
SIZE = "size."  # and a tag
TELLING = ("date", "camera", "rating", "shape")  # these say more of a photo than its measurements


def field_named(dataset: Dataset, name: str, progress: Progress = SILENT) -> Field:
    """A column or a derived field, which is computed if need be. Raises `UserError` if unknown."""
    catalog = FieldCatalog(dataset, progress)
    return catalog.get(catalog.find(name))


@dataclass(frozen=True)
class FieldSource:
    name: str  # unique in the dataset, in any case
    full_name: str  # with `COLUMN` or `DERIVED`
    meaning: str
    make: Callable[[], Field] | Survey
    tag: str = ""  # that it is the size of

    @property
    def is_column(self) -> bool:
        return self.full_name.startswith(COLUMN)

    @property
    def is_hidden(self) -> bool:
        """Whether a column has the name that this derived field would have."""
        return self.name.startswith(DERIVED)

    @property
    def is_measurement(self) -> bool:
        return isinstance(self.make, Survey) and self.full_name.removeprefix(DERIVED) not in TELLING

    @property
    def is_folder(self) -> bool:
        return self.full_name == f"{DERIVED}folder"


class FieldCatalog:
    """The user's columns, and then the derived fields. Those are kept in `Dataset.fields`."""

    def __init__(self, dataset: Dataset, progress: Progress = SILENT) -> None:
        self._dataset, self._progress = dataset, progress
        self._by_key: dict[str, FieldSource] = {}
        columns = dataset.imported.fields
        for heading in columns:
            name = self._unique(heading.strip() or "column")
            self._add(name, COLUMN + name, "a column", partial(columns.__getitem__, heading))
        self._derive("folder", "in it, or beneath it", self._folders)
        surveys = {name: survey for survey, meanings in MEANINGS.items() for name in meanings}
        for name in dict.fromkeys([*TELLING, *surveys]):
            self._derive(name, MEANINGS[surveys[name]][name], surveys[name])
        if len(boxes := dataset.imported.boxes):
            self._derive("objects", "how many boxes it has", self._objects)
            vocabulary, boxed = dataset.labels.vocabulary, boxes.tags_in_use()
            for tag, tag_id in zip(vocabulary.names, vocabulary.ids.tolist(), strict=True):
                if tag_id in boxed:
                    make = partial(boxes.sizes, len(dataset), tag_id)
                    self._derive(SIZE + tag, "its largest box, in % of the picture", make, tag)

    def __iter__(self) -> Iterator[FieldSource]:
        return iter(self._by_key.values())

    def find(self, name: str) -> FieldSource:
        """By its name or its full name. Raises `UserError` if there is none."""
        key = name_key(name)
        found = self._by_key.get(key)
        if found := found or next((s for s in self if name_key(s.full_name) == key), None):
            return found
        names = [source.name for source in self if not source.tag]
        hint = did_you_mean(name, names) or f" There are: {', '.join(names)}."
        raise UserError(f"There is no field {name!r}.{hint}")

    def at_hand(self, source: FieldSource) -> Field | None:
        """The field, unless the pictures have yet to be read for it."""
        if source.is_column or source.tag:  # a tag's name may pass to another
            assert callable(source.make)
            return source.make()
        if source.name not in self._dataset.fields and callable(source.make):
            self.keep({source.full_name.removeprefix(DERIVED): source.make()})
        return self._dataset.fields.get(source.name)

    def get(self, source: FieldSource) -> Field:
        if (found := self.at_hand(source)) is None:
            assert isinstance(source.make, Survey)
            self.keep(surveyed_fields(self._dataset, source.make, self._progress))
        return found or self._dataset.fields[source.name]

    def keep(self, derived: Mapping[str, Field]) -> None:
        """Add fields to the dataset, such as those that another process has surveyed."""
        named = {self.find(DERIVED + name).name: field for name, field in derived.items()}
        self._dataset.fields = self._dataset.fields.followed_by(named)

    def _add(
        self,
        name: str,
        full_name: str,
        meaning: str,
        make: Callable[[], Field] | Survey,
        tag: str = "",
    ) -> None:
        self._by_key[name_key(name)] = FieldSource(name, full_name, meaning, make, tag)

    def _derive(
        self, name: str, meaning: str, make: Callable[[], Field] | Survey, tag: str = ""
    ) -> None:
        usable = self._unique(DERIVED + name) if name_key(name) in self._by_key else name
        self._add(usable, DERIVED + name, meaning, make, tag)

    def _unique(self, name: str) -> str:
        """With a number after it, for a heading that differs from another only in case."""
        numbered = (f"{name} {number}" for number in count(2))
        return next(each for each in chain([name], numbered) if name_key(each) not in self._by_key)

    def _folders(self) -> Field:
        folders = [name[: max(name.rfind("/"), 0)] for name in self._dataset.names]
        return Field.of_texts(folders)

    def _objects(self) -> Field:
        imported = self._dataset.imported
        return imported.boxes.counts(imported.labels.complete)
