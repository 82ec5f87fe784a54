"""Fields for one tag's name, or for a list of them, which complete from the vocabulary."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt
from PySide6.QtWidgets import QCompleter

from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.spelling import listed_tags, unfinished_tag
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.ui.widgets.edit_field import EditField


class TagField(EditField):
    def __init__(self, name: str, tags: list[str]) -> None:
        super().__init__(placeholderText=name)
        self.setAccessibleName(name)
        self._tags = QStringListModel(self)
        self.offer(tags)
        completer = self._new_completer()
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)

    @property
    def tag(self) -> str:
        return clean_tag(self.text())

    def offer(self, tags: list[str]) -> None:
        self._tags.setStringList(sorted(tags, key=str.casefold))

    def _new_completer(self) -> QCompleter:
        return QCompleter(self._tags, self)


class TagListField(TagField):
    """Commas separate its tags, and the last is completed."""

    def __init__(self, name: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        super().__init__(name, vocabulary.paths)

    @property
    def listed(self) -> list[str]:
        return listed_tags(self.text(), self._vocabulary)

    def _new_completer(self) -> QCompleter:
        return _LastTagCompleter(self._tags, self._vocabulary, self)


class _LastTagCompleter(QCompleter):
    def __init__(self, tags: QStringListModel, known: Vocabulary, field: TagField) -> None:
        super().__init__(tags, field)
        self._known = known

    def splitPath(self, path: str) -> list[str]:
        return [unfinished_tag(path, self._known)[1]]

    def pathFromIndex(self, index: QModelIndex | QPersistentModelIndex) -> str:
        before, _ = unfinished_tag(self.completionPrefix(), self._known)
        return f"{before} {index.data()}".lstrip()
