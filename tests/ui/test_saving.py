"""The window's tables, figures and reports keep to the rules of `--out`."""

from annotator_gui import api
from annotator_gui.dataset.outputs import save_result
from annotator_gui.ui.workspaces.errors.files import ask_to_save_table
from tests.ui.driving import press, turn_to, wait_until


def test_saving_spares_the_datasets_files_and_may_be_repeated(
    demo_window, demo_folder, answer_with
):
    state = demo_window.state
    press("Ctrl+2")
    errors = demo_window.work_area.workspaces.page("Errors")
    turn_to(demo_window, "Overview")
    photo = demo_folder / state.document.dataset.names[0]
    (demo_folder.with_name("photo.png")).hardlink_to(photo)
    lines = [["Cause", "Image", "Tag", "Error"], ["Rare", photo.name, "eel", "wrong"]]

    def save_table():
        ask_to_save_table(errors.analysis, "errors", lines)

    for target, save in (
        (demo_folder / "labels.csv", save_table),
        (demo_folder.with_name("photo.png"), errors.save_figure.trigger),
        (photo, state.actions["report"].trigger),
    ):
        before = target.read_bytes()
        answer_with(target)
        save()
        assert f"{target} is " in state.notices.standing[-1].text
        assert target.read_bytes() == before

    said = []
    state.notices.said.connect(said.append)
    for name, save in (("errors.csv", save_table), ("figure.png", errors.save_figure.trigger)) * 2:
        said.clear()
        answer_with(demo_folder / name)
        save()
        wait_until(lambda name=name: f"Saved {name}" in said, 20)
    dataset = api.open_dataset(demo_folder)
    assert dataset.imported.files == [dataset.root / "labels.csv"]
    save_result(demo_folder / "figure.png", [b"again"], dataset)  # it is among the images by now
