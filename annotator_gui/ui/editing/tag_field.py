"""A field for one tag's name, which completes from the vocabulary."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.vocabulary import LONGEST_TAG


class TagField(QLineEdit):
    def __init__(self, name: str, tags: list[str]) -> None:
        super().__init__(placeholderText=name, maxLength=LONGEST_TAG)
        self.setAccessibleName(name)
        self._tags = QStringListModel(self)
        self.offer(tags)
        completer = QCompleter(self._tags, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)

    @property
    def tag(self) -> str:
        return clean_tag(self.text())

    def offer(self, tags: list[str]) -> None:
        self._tags.setStringList(sorted(tags, key=str.casefold))
