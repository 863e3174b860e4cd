"""Run the tests and the frozen application as Windows programs, under Wine. Start it with xvfb-run, on Linux."""

import argparse
import filecmp
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from check_app import check_kernels_are_kept, check_screens
from exercise import Program, exercise
from wine import NEEDED, Wine, windows_path

ROOT = Path(__file__).resolve().parents[1]
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation")


def git(*words):
    return subprocess.check_output(["git", *words], cwd=ROOT, encoding="utf-8")


def copy_checkout(copy):
    """Copy the files that git tracks. Unchanged ones keep their age, so their compiled kernels stay valid."""
    tracked = {copy / name: ROOT / name for name in git("ls-files", "-z").split("\0") if (ROOT / name).is_file()}
    for path in list(copy.rglob("*")):
        if path.is_file() and path not in tracked and path.suffix not in (".nbc", ".nbi"):
            path.unlink()
    for path, original in tracked.items():
        if not path.exists() or not filecmp.cmp(path, original, shallow=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, path)


def install(wine, source, *options):
    """An earlier run's copy is removed first. Pip may leave it, and the tests' subprocesses would then run that."""
    for path in (wine.python_folder / "Lib/site-packages").glob("*barcodegui*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    wine.python(*PIP_INSTALL, *options, ".", folder=source)


def check_tests(wine, source, pytest_words):
    install(wine, source, "--editable")
    wine.python("-m", "pytest", *pytest_words, folder=source)


def freeze(wine, source):
    install(wine, source)
    wine.python(
        "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", source / "packaging/barcodegui.spec", folder=wine.folder
    )
    shutil.rmtree(wine.folder / "build")
    return wine.folder / "dist/BarcodeGUI"


def check_frozen(wine, built):
    """In a folder with an awkward name, and with no Python on the search path."""
    with tempfile.TemporaryDirectory(dir=wine.folder) as name:
        app = shutil.copytree(built, Path(name, "Mes données", "BarcodeGUI"))
        shutil.copy(wine.python_folder / "ucrtbase.dll", app)  # Wine takes its own unless one is beside the program.
        home, work = Path(name, "home"), Path(name, "work")
        for folder in (home, work):
            folder.mkdir()
        env = wine.env | {"BARCODEGUI_HOME": windows_path(home)}
        program = Program(app / "barcodegui.exe", work, env, launcher=("wine",))
        check_kernels_are_kept(program, home)
        exercise(program)
        check_screens(replace(program, path=app / "barcodegui-window.exe"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep Wine's Windows, its Python and the build")
    parser.add_argument("--only", choices=("tests", "app"), help="the default is both")
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, default=["-q"], help="the rest goes to pytest")
    options = parser.parse_args()
    if missing := [name for name in (*NEEDED, "xdotool") if not shutil.which(name)]:
        parser.error(f"these are not installed: {', '.join(missing)}")
    if "DISPLAY" not in os.environ:
        parser.error("start it with xvfb-run -a")

    began, commit = time.monotonic(), git("describe", "--always", "--dirty").strip()
    wine = Wine(options.folder.resolve())
    source = wine.folder / "source"
    print(f"Checking {commit} under Wine.", flush=True)
    copy_checkout(source)
    wine.install(source / "requirements.lock")
    with wine.running():
        if options.only != "app":
            check_tests(wine, source, options.pytest)
        if options.only != "tests":
            check_frozen(wine, freeze(wine, source))
    print(f"{commit} passed in {(time.monotonic() - began) / 60:.0f} minutes.")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))
