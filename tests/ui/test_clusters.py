import numpy as np
from PIL import Image

from annotator_gui.dataset.project import Answer
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.widgets.figures import figure_of
from tests.ui.driving import click, press, settle, wait_until


def click_spot(figure, words):
    figure.repaint()
    spot = next(spot for spot in figure.spots if words in spot.tip)
    click(figure, figure.transform().map(spot.area.center()))


def test_from_clusters_to_their_images_and_to_one_images_route(demo_window):
    state, work_area = demo_window.state, demo_window.work_area
    state.view.show_query("cluster:1")  # before anything has asked for the clusters
    settle(demo_window)
    hierarchy = state.clustering.value.hierarchy
    assert set(state.view.rows) == set(hierarchy.visual[0].members)

    state.view.select(3)
    press("Ctrl+4")
    settle(demo_window)
    page = work_area.workspaces.page("Clusters")
    assert "Built-in colour and texture" in page.basis.text()
    assert hierarchy.leaves[state.clustering.value.routes[3]].name in page.route.text()
    state.document.edit(Answer([4], "water", 0), "Remove water")
    wait_until(page.again.isVisible)
    click_spot(page.board, "Semantic cluster 1.2")
    assert state.view.place.query == "cluster:1.2"
    assert set(state.view.rows) == set(hierarchy.leaves[1].members)

    state.modelling.choose(Recipe("two-level", "builtin"))
    settle(demo_window)
    state.view.select(3)
    work_area.why.show_page("Cluster route")
    settle(demo_window)
    figure = work_area.why.pages.page("Cluster route").figure
    route = figure.explained.explanation
    assert route.top.tolist() == state.document.predictions.top()[3].tolist()
    click_spot(figure, "weight 1.00")
    assert state.view.current == route.searches[0].neighbours[0]


def test_both_lessons(demo_window, tmp_path):
    state = demo_window.state
    state.modelling.choose(Recipe("two-level", "builtin"))
    press("Ctrl+5")
    lab = demo_window.work_area.workspaces.page("Lab")
    click(lab.lessons.buttons[1])
    lesson = lab.stage.lesson
    for form in lab.form.buttons:
        click(form)
        for button in lab.stage.steps.buttons:
            click(button)
            settle(demo_window)
            lab.stage.step.figure.repaint()
            assert lab.stage.step.figure.spots
            assert lab.stage.worked.text()
    (tmp_path / "bars.svg").write_bytes(figure_of(lab.stage.step.figure, ".svg"))
    assert "Fused" in (tmp_path / "bars.svg").read_text()

    click(lab.stage.steps.buttons[3])
    lab.sliders.by_name["visual_clusters"].slider.setFocus()
    press("Left")
    settle(demo_window)
    assert len(lesson.shown.explained.explanation.searches[0].hierarchy.visual) == 4
    before = state.view.current
    lab.find_example(helps=False)
    settle(demo_window)
    assert lesson.shown.explained.image == state.view.current != before
    Image.new("RGB", (90, 60), "teal").save(tmp_path / "photo.png")
    lab.subject.use_photo(tmp_path / "photo.png")
    settle(demo_window)
    assert not lesson.shown.explained.explanation.held_out

    click(lab.form.buttons[0])
    click(lab.lessons.buttons[2])
    settle(demo_window)
    lesson = lab.stage.lesson
    for name in ("population", "generations"):
        lab.sliders.by_name[name].slider.setValue(2)
    settle(demo_window)
    click_spot(lesson.figure, "Show Gist")
    click(lesson.one)
    settle(demo_window)
    assert list(lesson.figure.lineages) == ["Gist"]
    assert "Generation 3" in lab.stage.worked.text()
    assert not state.document.dataset.project_file.exists()
    ranking = state.document.predictions.probability.copy()
    click(lesson.every)
    settle(demo_window)
    assert len(lesson.figure.lineages) == len(lesson.figure.blocks)
    assert not np.allclose(state.document.predictions.probability, ranking)
