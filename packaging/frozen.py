"""The standalone app's entry point. The name that it is run by says which command it is."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if Path(sys.executable).stem == "annotator":
        from annotator_gui.cli import main
    else:
        from annotator_gui.ui.app import main
    main()
