"""Evolution, live: try genetic selection on one descriptor, or run it on all and keep it."""

from dataclasses import replace

from PySide6.QtCore import QObject

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import ProgressReport
from annotator_gui.jobs.tasks import selection, two_level
from annotator_gui.taggers.two_level.selection import PLAN_SETTINGS, Lineage
from annotator_gui.ui.plugins.genetic_selection import SLOT, select_dimensions
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, button, framed, label
from annotator_gui.ui.workspaces.lab.lesson import Caption, Lesson, LessonStep
from annotator_gui.ui.workspaces.lab.two_level.population import PopulationFigure

# Each slider's upper end: as much as a class would wait for.
SLIDERS = {"population": 60, "generations": 100, "keep": 1, "seed": 20}


class EvolutionLesson(Lesson):
    title = "Evolution, live"
    method = two_level.METHOD
    sliders = tuple(replace(setting, high=SLIDERS[setting.name]) for setting in PLAN_SETTINGS)
    lane = Lane.CLUSTERS
    task = staticmethod(selection.evolution_setup)

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(state, parent)
        self._setup: selection.EvolutionSetup
        self.figure = PopulationFigure(state, self._choose)
        self.one = button("Evolve", self._try, "primary", "This descriptor alone. Nothing is kept.")
        self.every = button(
            "Evolve all and keep",
            self._select,
            tip="Keeps the result with the project, for two-level clustering to use",
        )
        self.stop = button("Stop", lambda: state.jobs.drop(SLOT))
        self.activity = label(role="muted")  # the status bar is out of sight while presenting
        controls = framed(across(self.one, self.every, self.stop, 6, self.activity, STRETCH))
        self.steps = [LessonStep("Evolution", self.figure, controls=controls)]
        state.jobs.activity.connect(self._enable)
        state.document.opened.connect(self._forget)
        self.stop.clicked.connect(self._enable)
        self._enable()

    def show(self, result: selection.EvolutionSetup) -> None:
        figure, self._setup = self.figure, result
        if figure.blocks != result.layout:
            figure.blocks, figure.current, figure.lineages = result.layout, 0, {}
            figure.spots = []  # or a click before the next paint would choose a block that is gone
        kept = result.kept.lineages if result.kept else []
        figure.lineages = {lineage.descriptor: lineage for lineage in kept} | figure.lineages
        figure.update()

    def caption(self, step: int) -> Caption:
        worked = ""
        if lineage := self.figure.lineage:
            best, _, kept = lineage.history[-1]
            worked = (
                f"Generation {len(lineage.history)}: {best:.3f} with {kept:,.0f} dimensions, "
                f"against {lineage.baseline:.3f} with all {lineage.population.shape[1]:,}"
            )
        return Caption(
            "Evolving a choice of dimensions",
            "A chromosome has one bit for each dimension, and the fittest are crossed and mutated. "
            "They are always judged on the same images, so some of their rise is luck.",
            "fitness = leave-one-out F1 of the neighbours' vote, on the chosen dimensions",
            worked,
        )

    def _try(self) -> None:
        self.figure.generations = self._setup.plan.generations
        self.state.jobs.submit(
            Lane.LONG,
            selection.try_descriptor,
            self._setup.features,
            self._setup.plan,
            self.figure.current,
            on_partial=self._watch,
            slot=SLOT,
        )
        self._enable()

    def _select(self) -> None:
        self.figure.generations, self.figure.lineages = self._setup.plan.generations, {}
        select_dimensions(self.state, self._setup.features, self._setup.plan, self._watch)
        self._enable()

    def _watch(self, lineage: Lineage) -> None:
        names = [block.name for block in self.figure.blocks]
        if lineage.descriptor in names:
            self.figure.lineages[lineage.descriptor] = lineage
            self._choose(names.index(lineage.descriptor))

    def _choose(self, index: int) -> None:
        self.figure.current = index
        self.figure.update()
        self.changed.emit()

    def _enable(self) -> None:
        job = self.state.jobs.pending(SLOT)
        running = job is not None
        self.activity.setText(str(job.status or ProgressReport("Preparing")) if job else "")
        self.stop.setEnabled(running)
        for each in (self.one, self.every):
            each.setEnabled(not running)

    def _forget(self) -> None:
        self.figure.blocks = ()
