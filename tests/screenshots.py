"""The pictures in the manual, taken of the real window on the demo.

xvfb-run -a -s '-screen 0 1600x1000x24' python -m tests.screenshots
"""

import os
import tempfile
from pathlib import Path

from PIL import ImageQt

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"


def main():
    from annotator_gui.demo import draw_demo
    from tests.ui.driving import click_tile, close_window, new_window, open_folder, pause, settle

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ANNOTATOR_DATA=scratch, ANNOTATOR_CACHE=scratch)
        window = open_folder(new_window((1440, 860)), draw_demo(Path(scratch, "demo")))

        def take(name):
            for _ in range(2):
                settle(window)
                pause(700)
            window.state.notices.clear()
            window.status.remark.clear()
            pause(300)
            ImageQt.fromqpixmap(window.grab()).convert("RGB").save(
                PICTURES / f"{name}.webp", quality=90
            )

        PICTURES.mkdir(exist_ok=True)
        click_tile(window, 2)
        take("browse")
        for workspace in ("Errors", "Review", "Lab"):
            window.state.view.show_workspace(workspace)
            take(workspace.lower())
        close_window(window)


if __name__ == "__main__":
    main()
