"""Getting better features: the one-time offer of a download, and the user's own files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QFrame, QPushButton

from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file
from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import downloaded
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, framed, label
from annotator_gui.ui.widgets.dialog import Dialog

OFFER = "encoder-offered"  # the banner's topic, and the preference that it has been answered
OFFERED = next(iter(weights.CHECKPOINTS.values()))
MERITS = {
    "siglip2": "The most accurate. It understands tag names in many languages, so it suggests tags "
    "before you have labelled anything, and it searches by text.",
    "siglip": "It does the same, a little less accurately, for half the download.",
    "dinov2": "Small, and about four times as quick. It learns from labelled images only.",
}


def use_features(state: AppState, features: str) -> None:
    """Naming an encoder downloads it. Until it is ready, the present model serves."""
    state.notices.withdraw(OFFER)
    state.modelling.choose(replace(state.modelling.recipe, features=features))


class EncoderDialog(Dialog):
    chosen = Signal(str)

    def __init__(self, state: AppState, reason: str = "") -> None:
        super().__init__(state.window, "Pretrained encoders")
        self._state = state
        self.buttons: dict[str, QPushButton] = {}
        cards = [self._card(checkpoint) for checkpoint in weights.CHECKPOINTS.values()]
        heading = label(reason or "An encoder makes suggestions much better.", "heading", True)
        privacy = label(
            "It is downloaded once, from Hugging Face, and runs on this computer: no image or tag "
            "is sent anywhere. You can keep working in the meantime.",
            "muted",
            wrap=True,
        )
        self.error = label(role="error", wrap=True)
        self.error.hide()
        tip = f"A folder with {weights.WEIGHTS}, and for SigLIP also {weights.TOKENIZER}"
        self.folder = button("Use weights from a folder…", self._ask_for_folder, tip=tip)
        buttons = across(self.folder, STRETCH, button("Close", self.reject))
        self.setLayout(down(heading, privacy, 2, *cards, self.error, 6, buttons, margins=18))
        self.setFixedWidth(560)

    def _card(self, checkpoint: weights.Checkpoint) -> QFrame:
        name, folder = checkpoint.name, weights.chosen_folder(checkpoint)
        text = "Use" if weights.find(checkpoint) else f"Download {checkpoint.megabytes:,} MB"
        role = "" if self.buttons else "primary"
        self.buttons[name] = take = button(text, partial(self._use, name), role)
        take.setAccessibleName(f"{checkpoint.title}: {text}")
        take.setMinimumWidth(150)
        words = down(
            label(checkpoint.title, "heading"),
            label(MERITS[name], wrap=True),
            label(str(folder or checkpoint.repository), "caption", wrap=True),
            spacing=3,
        )
        line = across(words, take, spacing=16, margins=(14, 12, 14, 12))
        line.setStretch(0, 1)
        return framed(line, "card")

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A folder of encoder weights"):
            try:
                self._use(weights.choose_folder(Path(folder)).name)
            except UserError as error:
                self.error.setText(str(error))
                self.error.show()

    def _use(self, name: str) -> None:
        use_features(self._state, name)
        self.chosen.emit(name)
        self.accept()


class EncoderControls(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._offered_on: object = None  # the dataset above which the offer stands
        self._files_read: set[str] = set()
        menu = places.features_menu
        self._entries = {entry: (entry.data(), entry.text()) for entry in menu.actions()}
        self.own_vectors = QAction("Your own vectors (.npz)…", self, checkable=True)
        self.own_vectors.triggered.connect(self._ask_for_vectors)
        menu.addSeparator()
        menu.addAction(self.own_vectors)
        menu.aboutToShow.connect(self._describe_entries)
        state.actions.bind("encoders", lambda: EncoderDialog(state).open())
        state.document.opened.connect(self._offer)
        state.notices.changed.connect(self._note_answer)

    def _offer(self) -> None:
        state, recipe = self._state, self._state.modelling.recipe
        by_default = recipe.method == "ridge" and recipe.features is None
        if not by_default or state.preferences.value(OFFER, False, bool) or downloaded():
            return
        state.notices.post(
            f"For much better suggestions, and to search by text, get the {OFFERED.title} encoder. "
            "It runs on this computer.",
            [
                (f"Download {OFFERED.megabytes:,} MB", partial(use_features, state, OFFERED.name)),
                ("Other choices…", state.actions["encoders"].trigger),
            ],
            OFFER,
        )
        self._offered_on = state.document.dataset

    def _note_answer(self) -> None:
        """Opening another dataset also clears the banner, but is no answer."""
        state = self._state
        if self._offered_on and all(each.topic != OFFER for each in state.notices.standing):
            state.preferences.setValue(OFFER, self._offered_on is state.document.dataset)
            self._offered_on = None

    def _describe_entries(self) -> None:
        """A choice that would start a download says so."""
        absent = [each for each in weights.CHECKPOINTS.values() if not weights.find(each)]
        for entry, (features, text) in self._entries.items():
            size = sum(each.megabytes for each in absent if each.name in str(features).split("+"))
            entry.setText(f"{text} (downloads {size:,} MB)" if size else text)
        self.own_vectors.setChecked(is_vector_file(self._state.modelling.recipe.features or ""))

    def _ask_for_vectors(self) -> None:
        state = self._state
        title, kinds = "Arrays named images and vectors", "NumPy arrays (*.npz)"
        if file := QFileDialog.getOpenFileName(state.window, title, "", kinds)[0]:
            use_features(state, file)
            if file in self._files_read and state.document.is_open:
                state.opener.reopen()  # the workers still hold what the file said before
            self._files_read.add(file)
