# PyInstaller's description of the standalone app: both commands, sharing one folder of libraries.
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

checkout = Path(SPECPATH).parent
analysis = Analysis(
    [str(checkout / "packaging" / "frozen.py")],
    pathex=[str(checkout)],
    # Features, methods, formats and codecs are imported by name, which PyInstaller cannot follow.
    hiddenimports=[*collect_submodules("annotator_gui"), *collect_submodules("imagecodecs")],
    datas=[
        (str(checkout / "resources"), "annotator_gui/resources"),
        *collect_data_files("annotator_gui"),
        *copy_metadata("annotator-gui"),
    ],
    excludes=["dask", "distributed", "hypothesis", "mypy", "pytest", "tkinter", "torch"],
)
archive = PYZ(analysis.pure)
icon = str(checkout / "build" / "annotator.png")
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("annotator-gui", False), ("annotator", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="Annotator")
