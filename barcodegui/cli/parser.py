"""The commands and their options. Nothing slow is imported, so that help appears at once."""

import glob
import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from barcodegui.cli.download_options import DOWNLOAD_COMMANDS, add_download_options
from barcodegui.cli.library_options import add_library_options
from barcodegui.cli.report_options import add_report_options
from barcodegui.cli.survey_options import add_survey_options
from barcodegui.core.version import VERSION
from barcodegui.methods.registry import DEFAULT_METHOD, METHOD_NAMES
from barcodegui.project.survey_options import SURVEY_TABLES
from barcodegui.taxonomy.ranks import TARGET_RANKS

COMMANDS = {
    "assign": "name samples from a library",
    "cluster": "group samples into likely species, with no library",
    "compare": "test methods on a library by leave-one-out",
    "audit": "list the problems in a library",
    "read": "show how a file is understood",
    "tree": "build a tree, as Newick, NEXUS, NHX, SVG, PDF or PNG",
    "simulate": "test methods on simulated libraries",
    "report": "export a saved project",
    "survey": "count the taxa of a saved project by site, trap or date",
    "library": "make, update, curate or export a library file",
    "diagnose": "write the molecular diagnosis of a cluster in a saved project",
    **DOWNLOAD_COMMANDS,
    "methods": "list every setting of --set, with its default",
}


def window_parser() -> ArgumentParser:
    listing = "\n".join(f"  {name:<13}{text}" for name, text in COMMANDS.items())
    parser = ArgumentParser(
        prog="barcodegui",
        usage="barcodegui [--example] [FILE ...]\n       barcodegui COMMAND ...",
        description="Identify specimens from DNA barcodes. Without a command, the window opens.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a project, or a library and samples")
    parser.add_argument("--example", action="store_true", help="open the simulated example")
    parser.add_argument("--version", action="version", version=f"barcodegui {VERSION}")
    return parser


def command_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="barcodegui")
    add = parser.add_subparsers(dest="command").add_parser
    commands = {name: add(name, description=f"{text[0].upper()}{text[1:]}.") for name, text in COMMANDS.items()}

    def option(where: str, *names: str, **details: Any) -> None:
        for command in where.split():
            commands[command].add_argument(*names, **details)

    files = {"action": _AddFiles, "nargs": "+", "default": [], "type": _file_at_locus, "metavar": "[LOCUS=]FILE"}
    several = {"action": "append", "choices": METHOD_NAMES, "dest": "methods"}
    sequences, everywhere = "assign compare audit read tree", "assign cluster compare audit read tree simulate report"
    option("assign compare audit", "-r", "--reference", help="the library: files to pool, or one per locus", **files)
    option("assign", "-q", "--query", help="the samples: files to pool, or one per locus", **files)
    sheets = {"action": "append", "default": [], "type": Path, "dest": "sheets", "metavar": "TABLE"}
    option("assign", "--sheet", help="a sample sheet, as a list or a plate's grid; repeat for several", **sheets)
    option(
        "assign", "--contaminants", help="sequences to check first, such as human DNA", **files | {"metavar": "FILE"}
    )
    option("read tree check-names", "reference", help="several are pooled", **files | {"nargs": "*", "metavar": "FILE"})
    option("cluster", "query", help="the samples; several are pooled", **files | {"nargs": "*", "metavar": "FILE"})
    previous_help = "an earlier table or project, whose clusters keep their codes"
    option("assign cluster", "--previous", type=Path, metavar="FILE", help=previous_help)
    option("report survey diagnose", "project", type=Path, metavar="PROJECT", help="saved by the window, or by assign")
    option("survey", "--table", choices=SURVEY_TABLES, default="taxa", help="or its figure; default: %(default)s")
    option("diagnose", "cluster", metavar="CLUSTER", help="its code")
    option("diagnose", "--genus", default="", metavar="NAME", help="default: the one that is safe for the cluster")
    option("diagnose", "--positions-on", default="", metavar="ID", help="default: the cluster's longest sequence")
    option(f"{sequences} cluster", "--example", action="store_true", help="use the simulated example")
    option("assign", "--method", choices=METHOD_NAMES, default=DEFAULT_METHOD, help="default: %(default)s")
    option("assign", "--checklist", type=Path, metavar="FILE", help="the species of the region; others count for less")
    option("compare", "--method", help="repeat for several; default: the six of Austerlitz et al.", **several)
    option("simulate", "--method", help=f"repeat for several; default: {DEFAULT_METHOD}", **several)
    option("tree", "--method", choices=("nj", "ml"), default="nj", help="default: %(default)s")
    option("simulate", "--model", choices=("austerlitz", "abdo-golding"), help="whose design to simulate")
    option("simulate", "--preset", help="table2 to table5, additional-file-1, or abdo-golding[-table4|-figure3]")
    option("simulate", "--replicates", type=int, default=1000, metavar="N", help="per cell; default: %(default)s")
    option(
        "assign compare tree simulate",
        "--set",
        action="append",
        default=[],
        type=_setting,
        dest="settings",
        metavar="KEY=VALUE",
        help="see 'barcodegui methods'",
    )
    option(sequences, "--rank", choices=list(map(str, TARGET_RANKS)), default="species", help="default: %(default)s")
    option(f"{sequences} check-names library", "--taxonomy", type=Path, metavar="TABLE", help="names by id")
    option(
        f"{sequences} check-names library",
        "--synonyms",
        type=Path,
        metavar="TABLE",
        help="old names and the names that replace them",
    )
    option(
        f"{sequences} cluster library",
        "--encoding",
        default="",
        metavar="NAME",
        help="of text that is not Unicode, such as cp1250",
    )
    option(
        "assign compare audit tree library",
        "--diploid",
        action="append",
        default=[],
        metavar="LOCUS",
        help="a nuclear locus, whose two-base codes are heterozygous sites",
    )
    option("tree", "--locus", help="which locus of a file with several; default: the largest")
    option("tree", "--species", action="append", metavar="NAME", help="only this species or genus; repeat for several")
    column = {"action": "append", "default": [], "metavar": "COLUMN"}
    option("tree", "--label", help="of a drawing's tips; repeat for several; default: name and id", **column)
    option("tree", "--colour-by", metavar="COLUMN", help="or 'none'; default: species")
    option("tree", "--strip", help="draw it beside the tips; repeat for several", **column)
    option("tree", "--facing", type=Path, metavar="TREE", help="draw this Newick or NEXUS tree face to face")
    option("tree", "--width", type=float, metavar="MM", help="of a drawing; default: 180")
    option("tree", "--text-size", type=float, default=8, metavar="POINTS", help="default: %(default)s")
    option("tree", "--no-caption", action="store_true", help="leave the method out of a drawing")
    option("tree", "--circular", action="store_true", help="draw the tree as a circle")
    option("tree", "--plain-labels", action="store_true", help="for programs that mishandle quotes")
    option("assign compare simulate", "--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    option(everywhere, "--seed", type=int, default=1, metavar="N", help="default: %(default)s")
    option(f"{everywhere} library", "--threads", type=int, metavar="N", help="default: all cores")
    option(
        f"{everywhere} survey methods check-names library",
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        dest="outputs",
        metavar="OUT",
        help="its extension chooses the format; repeat for several",
    )
    overwrite_help = "replace a project even if it holds decisions or curation"
    option("assign cluster report", "--overwrite", action="store_true", help=overwrite_help)
    for command in ("assign", "report"):
        add_report_options(commands[command], _setting)
    check_help = "list what a submission lacks, as a table, in place of any export"
    option("report", "--check", choices=("genbank", "bold", "gbif"), help=check_help)
    for command in ("survey", "report"):
        add_survey_options(commands[command])
    add_download_options(commands)
    add_library_options(commands["library"], files, _setting)
    return parser


def expand_wildcards(path: Path) -> list[Path]:
    """Windows' shells leave `plate1/*.ab1` to the program. A name that exists, or matches nothing, stays as it is."""
    text = str(path)
    if not {"*", "?"} & set(text) or os.path.lexists(text):
        return [path]
    pattern = text.replace("[", "[[]")  # Brackets are common in the names of folders, and are no wildcard in cmd.
    return sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207 (Path.glob takes no absolute pattern)


class _AddFiles(Action):
    """Add files, each with its locus, to those that were given before."""

    def __call__(self, parser: ArgumentParser, options: Namespace, values: Any, flag: str | None = None) -> None:
        files = [(locus, match) for locus, path in values for match in expand_wildcards(path)]
        setattr(options, self.dest, [*getattr(options, self.dest), *files])


def _file_at_locus(text: str) -> tuple[str, Path]:
    locus, equals, path = text.partition("=")
    named = equals and not os.path.lexists(text) and not {"/", "\\"} & set(locus)
    return (locus, Path(path).expanduser()) if named else ("", Path(text))


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"'{text}' is not of the form KEY=VALUE")
    return key.strip(), value
