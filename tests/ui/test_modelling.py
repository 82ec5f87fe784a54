"""The state machine that keeps predictions in step with edits, without Qt or a worker."""

from types import SimpleNamespace

import pytest

from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state.modelling import (
    LONGEST_PAUSE,
    SETTLE_AFTER,
    STAND_IN,
    Modelling,
    Phase,
    Shown,
)

RIDGE, MBRM = Recipe(features="dinov2"), Recipe("mbrm", "regions")
QUICK, SLOW = 0.01, 5.0  # seconds to score every image


@pytest.fixture
def clock():
    return SimpleNamespace(now=100.0)


@pytest.fixture
def machine(clock):
    machine = Modelling(lambda: clock.now)
    machine.opened(RIDGE)
    return machine


def test_an_edit_refreshes_the_images_in_sight_and_a_quick_whole_follows_at_once(machine):
    machine.scored(RIDGE, QUICK)
    machine.edited(sweeping=False)
    assert (machine.step.phase, machine.step.recipe) == (Phase.UPDATING, RIDGE)
    machine.patched(others_scored=True)
    assert (machine.step.phase, machine.shown) == (Phase.RESCORING, Shown.PATCHED)
    assert machine.updating
    machine.scored(RIDGE, QUICK)
    assert (machine.step.wait, machine.updating) == (SETTLE_AFTER, False)
    machine.waited()
    assert machine.step.phase is Phase.SETTLING
    machine.settled(refit_due=True)
    assert machine.step.phase is Phase.REFITTING and machine.updating


@pytest.mark.parametrize(("sweeping", "pause"), [(False, LONGEST_PAUSE), (True, SETTLE_AFTER)])
def test_a_slow_whole_waits_for_a_pause_that_scrolling_does_not_prolong(
    machine, clock, sweeping, pause
):
    machine.scored(RIDGE, SLOW)
    machine.edited(sweeping)
    machine.patched(others_scored=True)
    assert (machine.step.phase, machine.step.wait) == (Phase.BEFORE_RESCORING, pause)
    clock.now += 1
    machine.sight_moved()
    assert machine.step.phase is Phase.UPDATING
    machine.patched(others_scored=True)
    assert machine.step.wait == pause - 1
    machine.waited()
    assert machine.step.phase is Phase.RESCORING
    machine.edited(sweeping=False)
    assert machine.step.phase is Phase.UPDATING


def test_edits_made_during_a_job_are_taken_in_by_one_update_after_it(machine):
    fitting = machine.step
    for _ in range(3):
        machine.edited(sweeping=False)
    assert machine.step is fitting
    machine.scored(RIDGE, QUICK)
    assert machine.step.phase is Phase.UPDATING
    machine.patched(others_scored=True)
    assert machine.step.phase is Phase.RESCORING


def test_a_slow_method_is_asked_again_once_for_each_new_view_and_never_while_fitting(machine):
    machine.chosen(MBRM)
    fitting = machine.step
    machine.sight_moved()
    assert machine.step is fitting
    assert machine.streamed(others_scored=True), "the last model's scores must go"
    machine.sight_moved()
    second = machine.step
    assert second is not fitting and second.recipe == MBRM
    machine.sight_moved()
    assert machine.step is second, "the second job has yet to answer"
    assert not machine.streamed(others_scored=True)
    assert (machine.shown, machine.active) == (Shown.SOME, None)
    machine.sight_moved()
    assert machine.step is not second


def test_a_quick_model_stands_in_until_the_features_are_computed(machine):
    assert not machine.step.patient
    machine.features_missing("dinov2")
    assert (machine.awaited, machine.step.recipe) == (RIDGE, STAND_IN)
    machine.scored(STAND_IN, QUICK)
    machine.features_computed()
    assert (machine.awaited, machine.step.recipe, machine.step.patient) == (None, RIDGE, True)
    assert machine.active == STAND_IN


def test_an_update_cut_short_by_a_model_that_must_wait_is_made_after_all(machine):
    machine.scored(RIDGE, QUICK)
    machine.edited(sweeping=False)
    machine.chosen(MBRM)
    machine.features_missing("regions")
    assert (machine.step.phase, machine.step.recipe) == (Phase.UPDATING, RIDGE)


def test_edits_leave_the_users_own_predictions_alone(machine):
    machine.features_missing("dinov2")
    machine.own_predictions_shown()
    machine.edited(sweeping=True)
    assert (machine.step.phase, machine.awaited, machine.updating) == (Phase.IDLE, None, False)


def test_provisional_models_grow_with_the_encoding_and_with_what_comes_into_sight(machine):
    machine.features_missing("siglip", first=[0, 1])
    first = machine.step.recipe
    assert (first.features, first.so_far, machine.step.patient) == ("siglip", (0, 1), False)
    machine.encoded([7, 1])
    assert machine.step.recipe is first  # a fit is never cut short for a larger one
    machine.scored(first, QUICK)
    assert machine.provisional and machine.step.recipe.so_far == (0, 1, 7)
    machine.scored(machine.step.recipe, QUICK)
    machine.in_sight([0, 7])
    assert machine.step.phase is Phase.BEFORE_SETTLING and machine.follows_sight
    machine.in_sight([7, 9])
    assert machine.step.recipe.so_far == (0, 1, 7, 9)
    machine.features_computed()
    machine.scored(machine.step.recipe, QUICK)
    assert not (machine.provisional or machine.follows_sight or machine.step.recipe)


def test_a_quick_model_stands_in_until_the_encoder_has_been_prepared(machine):
    machine.features_missing("siglip", first=[0, 1])
    machine.features_missing("siglip")
    assert machine.step.recipe == STAND_IN and machine.awaited == Recipe(features="siglip")
    machine.scored(STAND_IN, QUICK)
    machine.encoded([4, 5])
    assert machine.step.recipe == Recipe(features="siglip", so_far=(4, 5))
