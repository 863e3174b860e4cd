"""The command line."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from barcodegui.cli.console import Console
from barcodegui.cli.parser import COMMANDS, command_parser, window_parser
from barcodegui.core.errors import BarcodeError, Cancelled

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    console = Console()
    try:
        if words and words[0] in COMMANDS:
            options = command_parser().parse_args(words)
            resolve_name(f"barcodegui.cli.commands:run_{options.command}")(options, console)
            sys.stdout.flush()
            return 0
        options = window_parser().parse_args(words)
        return _open_window(options.files, options.example)
    except BarcodeError as error:
        console.say(f"barcodegui: {error}")
        return BAD_INPUT
    except MemoryError:
        console.say("barcodegui: the computer ran out of memory. Work on part of the library or the samples.")
        return BAD_INPUT
    except (KeyboardInterrupt, Cancelled):
        console.say("barcodegui: stopped.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return BROKEN_PIPE


def _open_window(files: list[Path], example: bool) -> int:
    for path in files:
        if not path.exists():
            raise BarcodeError(f"{path} is neither a file nor a command. The commands are: {', '.join(COMMANDS)}.")
    from barcodegui.cli.display import require_display

    require_display()
    from barcodegui.gui.app import run

    return run(files, example)
