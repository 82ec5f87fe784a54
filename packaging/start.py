"""Set up a checkout and run it. Needs only Python 3.11 or later.

python packaging/start.py            open the app on the demo
python packaging/start.py FOLDER     open a folder; any option of annotator-gui may follow
python packaging/start.py test       run the checks and the tests; any option of pytest may follow
python packaging/start.py build      build the standalone app, and launch it
"""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = CHECKOUT / "packaging" / "pins.txt"

INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")
# What Qt loads from the system on Linux, and its package for each of the installers above.
LIBRARIES = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL", "libglvnd"),
    "libGL.so.1": ("libgl1", "mesa-libGL", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig ttf-dejavu"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
}
# The tests and the build launch the app once on a virtual screen, and watch its system calls.
TEST_PROGRAMS = {
    "strace": ("strace", "strace", "strace"),
    "xvfb-run": ("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "xauth": ("xauth", "xorg-x11-xauth", "xorg-xauth"),
}


def run(*command: object) -> None:
    """Stop here if the command fails."""
    if code := subprocess.call([str(word) for word in command], cwd=CHECKOUT):
        sys.exit(code)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(programs: dict[str, tuple[str, ...]]) -> None:
    missing = {name: packages for name, packages in LIBRARIES.items() if not loads(name)}
    missing |= {name: packages for name, packages in programs.items() if not shutil.which(name)}
    if not missing:
        return
    usable = (at for at, installer in enumerate(INSTALLERS) if shutil.which(installer.split()[0]))
    if (choice := next(usable, None)) is None:
        sys.exit(f"Install the packages that provide these, then try again: {' '.join(missing)}")
    names = " ".join(dict.fromkeys(packages[choice] for packages in missing.values()))
    commands = ["apt-get update"] * (choice == 0) + [f"{INSTALLERS[choice]} {names}"]
    by_hand = " && ".join(f"sudo {command}" for command in commands)
    print(f"Some system packages are needed: {by_hand}", flush=True)
    # sudo may ask for a password only where somebody is there to type it.
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if sudo and not shutil.which("sudo"):
        codes = [1]
    else:
        codes = [subprocess.call([*sudo, *shlex.split(command)]) for command in commands]
    if codes[-1]:
        sys.exit(f"They could not be installed. Run this, then try again:\n  {by_hand}")


def install_python_packages(extra: str) -> None:
    """Into .venv, and only if what is asked for has changed since the last time."""
    wanted = hashlib.sha256(PINS.read_bytes() + (CHECKOUT / "pyproject.toml").read_bytes())
    stamp = ENVIRONMENT / f"installed-{extra}-{wanted.hexdigest()[:12]}"
    if stamp.exists():
        return
    print("Installing into .venv. The first time, this takes a minute or two.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        run(sys.executable, "-m", "venv", ENVIRONMENT)
    project = f".[{extra}]" if extra else "."
    run(PROGRAMS / "python", "-m", "pip", "install", "-q", "-c", PINS, "-e", project)
    stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python at all may be running this
        sys.exit("Annotator needs Python 3.11 or later.")
    extra = {"test": "test", "build": "frozen"}.get(arguments[0] if arguments else "", "")
    if sys.platform == "linux":
        install_system_packages(TEST_PROGRAMS if extra else {})
    install_python_packages(extra)
    if extra == "frozen":
        run(PROGRAMS / "python", CHECKOUT / "packaging" / "build.py")
    elif extra == "test":
        run(PROGRAMS / "ruff", "check")
        run(PROGRAMS / "ruff", "format", "--check", "--quiet")
        run(PROGRAMS / "mypy")
        run(PROGRAMS / "lint-imports")
        run(PROGRAMS / "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:])
    else:
        sys.exit(subprocess.call([PROGRAMS / "annotator-gui", *(arguments or ["--demo"])]))


if __name__ == "__main__":
    main(sys.argv[1:])
