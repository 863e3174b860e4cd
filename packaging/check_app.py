"""Run the frozen Linux application from a read-only folder with an awkward name. Needs xvfb-run and xdotool."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from exercise import Program, exercise

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}  # root would write whatever the modes say
KEYS = ("Down", "ctrl+2", "ctrl+3", "ctrl+4", "ctrl+1", "F1")


def stamps(folder):
    return {path: path.lstat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def xdotool(*words):
    return subprocess.run(["xdotool", *words], check=True, capture_output=True, text=True, timeout=300).stdout.split()


def check_window(program, title, *words):
    """The work opens, each screen is visited, and the manual appears."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([program.path, *words], cwd=program.folder, stderr=errors, **program.options)
        try:
            window, *_ = xdotool("search", "--sync", "--onlyvisible", "--name", title)
            xdotool("windowfocus", "--sync", window)
            for key in KEYS:
                time.sleep(3)
                xdotool("key", key)
            xdotool("search", "--sync", "--onlyvisible", "--name", "Manual")
        finally:
            process.terminate()
            process.wait()
            errors.seek(0)
            print(said := errors.read(), end="")
        assert "Traceback" not in said
    print(f"          barcodegui {' '.join(words)}")


def check_menu_entry(program):
    subprocess.run([program.path.with_name("add-to-menu.sh")], check=True, **program.options)
    data = Path(program.options["env"]["HOME"], ".local/share")
    subprocess.run(["desktop-file-validate", data / "applications/barcodegui.desktop"], check=True)
    assert "application/x-barcodegui:*.barcodegui" in (data / "mime/globs").read_text()
    assert "application/x-barcodegui=barcodegui.desktop" in (data / "applications/mimeinfo.cache").read_text()


def check(built, root):
    app = shutil.copytree(built, root / "Mes données" / "BarcodeGUI", symlinks=True)
    subprocess.run(["chmod", "-R", "a+rX,a-w", app], check=True)
    home, work = root / "home", root / "work"
    authority = Path(shutil.copy(os.environ["XAUTHORITY"], root))
    for path in (home, work):
        path.mkdir()
    for path in (root, home, work, authority):
        path.chmod(0o777)
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "DISPLAY": os.environ["DISPLAY"], "XAUTHORITY": str(authority)}
    options = {"env": env | {"LANG": "C.UTF-8"}, **(NOBODY if os.geteuid() == 0 else {})}
    assert subprocess.run(["test", "-w", app], **options).returncode, "the folder can be written to"
    before, program = stamps(app), Program(app / "barcodegui", work, **options)

    program.run("assign", "--example")
    compiled = {path: stamp for path, stamp in stamps(home).items() if path.suffix == ".nbc"}
    Program(program.path, home, **options).run("assign", "--example")
    again = {path: stamp for path, stamp in stamps(home).items() if path.suffix == ".nbc"}
    assert compiled and again == compiled, "the second run compiled kernels again"

    exercise(program)
    check_window(program, "– BarcodeGUI", "--example")
    check_window(program, "^day", "day.barcodegui")
    check_menu_entry(program)
    assert stamps(app) == before, "the application wrote to its own folder"
    print("The frozen application works.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as PyInstaller left it, such as dist/BarcodeGUI")
    built = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as root:
        check(built, Path(root))
