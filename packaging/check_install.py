"""Install the last commit in clean environments outside the checkout, and use it there."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from exercise import Program, exercise

ROOT = Path(__file__).resolve().parents[1]
OPEN_WINDOW = ROOT / "tests/cli/open_window.py"
SHIPPED = """
import importlib.resources, pathlib, sys, barcodegui
manual = pathlib.Path(str(importlib.resources.files("barcodegui.docs"))) / "manual"
assert manual.is_relative_to(sys.prefix), manual
assert len(barcodegui.tree(barcodegui.example.LIBRARY).to_ete()) == 165
print(*(path.relative_to(manual).as_posix() for path in manual.rglob("*")))
"""


def run(*words, folder):
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def check_installed(python, source, clone):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        print(run(python, "--version", folder=folder).strip(), source, flush=True)
        run(python, "-m", "venv", "env", folder=folder)
        python = folder / "env/bin/python"
        run(python, "-m", "pip", "install", source, folder=folder)
        exercise(Program(python.with_name("barcodegui"), folder), ["knn"])
        assert run(python, OPEN_WINDOW, "--example", folder=folder) == "33 calls\n"
        manual = run("git", "ls-files", folder=clone / "docs/manual").split()
        assert not set(manual) - set(run(python, "-c", SHIPPED, folder=folder).split())


def check_readme(clone):
    """Its two lines as they are written, but that the window is closed once it shows the calls."""
    lines = (clone / "README.md").read_text("utf-8").splitlines()
    window, tests = (line for line in lines if line.startswith("python3 -m venv"))
    for line in (window.replace(".venv/bin/barcodegui", f".venv/bin/python '{OPEN_WINDOW}'"), tests):
        run("git", "clean", "-dfxq", folder=clone)
        start = time.monotonic()
        subprocess.run(line, shell=True, cwd=clone, check=True)
        print(f"{time.monotonic() - start:6.0f} s  {line}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=[sys.executable], help="each installs a wheel, and from git")
    parser.add_argument("--readme", action="store_true", help="instead, run the README's two commands in a clone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(QT_QPA_PLATFORM="offscreen", BARCODEGUI_HOME=f"{name}/home")
        os.environ.pop("PYTHONPATH", None)
        clone = Path(name, "clone")
        run("git", "clone", "--quiet", ROOT, clone, folder=name)
        if options.readme:
            check_readme(clone)
        else:
            run(sys.executable, "-m", "uv", "build", "--quiet", folder=clone)  # the wheel is built from the sdist
            for python in options.pythons:
                for source in (*clone.glob("dist/*.whl"), f"git+{clone.as_uri()}"):
                    check_installed(python, source, clone)
    print("The installs work.")


if __name__ == "__main__":
    main()
