"""On Linux, Qt aborts without a screen or a system library. Say what is missing first."""

import ctypes
import os
import sys

from barcodegui.core.errors import BarcodeError

# Each library with its Debian or Ubuntu package, and its Fedora package.
FOR_DRAWING = {
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def require_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise BarcodeError("There is no screen to open the window on. See 'barcodegui --help' for the commands.")
    require_libraries(FOR_DRAWING | FOR_X11 if platform == "xcb" else FOR_DRAWING)


def require_libraries(needed: dict[str, tuple[str, str]] = FOR_DRAWING) -> None:
    missing = [packages for name, packages in needed.items() if sys.platform == "linux" and not _loads(name)]
    if missing:
        debian, fedora = (" ".join(dict.fromkeys(names)) for names in zip(*missing, strict=True))
        raise BarcodeError(
            "Qt needs system libraries that this computer lacks. Install them with\n"
            f"  sudo apt install {debian}    (Debian, Ubuntu)\n  sudo dnf install {fedora}    (Fedora)"
        )


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
