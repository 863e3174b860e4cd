"""The command line."""

import atexit
import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from barcodegui.cli.console import Console
from barcodegui.cli.download_options import DOWNLOAD_COMMANDS
from barcodegui.cli.parser import COMMANDS, command_parser, expand_wildcards, window_parser
from barcodegui.core import gc_tuning
from barcodegui.core.errors import BarcodeError, Cancelled

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
_MODULES = dict.fromkeys(DOWNLOAD_COMMANDS, "downloads") | {"library": "libraries"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command or the window. The process's own settings are changed only if `argv` is not given."""
    if argv is not None:
        return _run(argv, [])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads use the cores
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    results: list[object] = []
    atexit.register(_leave_quickly, results)  # It is registered first, so that it runs after the other handlers.
    with gc_tuning.whole_process():
        return _run(sys.argv[1:], results)


def _leave_quickly(results: list[object]) -> None:
    """After a command that succeeded, the system frees its result and the modules far faster than Python would."""
    if results:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(0)


def _run(words: Sequence[str], results: list[object]) -> int:
    console = Console()
    try:
        if not words or words[0] not in COMMANDS:
            return _open_window(words)
        options = command_parser().parse_args(words)
        module = _MODULES.get(options.command, "commands")
        command = resolve_name(f"barcodegui.cli.{module}:run_{options.command.replace('-', '_')}")
        results.append(command(options, console))
        return 0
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
        return BROKEN_PIPE


def _open_window(words: Sequence[str]) -> int:
    from barcodegui.cli.display import require_display

    parser = window_parser()
    options, unknown = parser.parse_known_intermixed_args(words)
    files = [match for path in options.files for match in expand_wildcards(path)]
    for path in files:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise BarcodeError(f"{path} is neither a file nor a command. The commands are: {', '.join(COMMANDS)}.")
    if unknown:
        parser.error(f"{unknown[0]} needs a command before it: {', '.join(COMMANDS)}")
    require_display()
    from barcodegui.gui.app import run

    return run(files, options.example)
