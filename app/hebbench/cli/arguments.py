"""The commands and their options. `command` names a module of this package and its function."""

import argparse
import contextlib
import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NoReturn

_BOARD = "a .breadboard file, or a lesson's id such as 6.5"


class UsageError(Exception):
    """The words of the command line make no sense."""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        import importlib.metadata

        print(f"hebbench {importlib.metadata.version('hebbench')}")
        parser.exit()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. '{self.prog} --help' explains.")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="hebbench",
        usage="hebbench [BOARD]\n       hebbench COMMAND ...",
        description=f"With no command, open the window. BOARD is {_BOARD}.",
        epilog="Exit 0: done. 1: the run diverged, or a claim failed. 2: bad input.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(command="window.open_window", board=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="hebbench")

    def command(name: str, run: str, help: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, description=help, allow_abbrev=False)
        added.set_defaults(command=run)
        return added

    _run(command("run", "running.run", "run a board and print where it ends"))
    _render(command("render", "window.render", "draw the window to a picture, with no display"))
    _json(command("examples", "listing.list_examples", "list the lessons"))
    _check(command("check", "checking.check", "judge a board's claims, or a folder of homework"))
    _sweep(command("sweep", "sweeping.sweep", "run many seeds and settings, and write a table"))

    first = arguments[0] if arguments else "-"
    if first.startswith("-") or first in commands.choices:
        return parser.parse_args(arguments)
    if len(arguments) > 1:
        if Path(first).exists() or first[:1].isdigit():
            parser.error(f"the window takes one board and no options, not '{arguments[1]}'")
        from hebbench_components.core.errors import suggest

        raise UsageError(f"there is no command '{first}'. {suggest(first, commands.choices)}")
    return argparse.Namespace(command="window.open_window", board=first)


def _count(text: str) -> int:
    """A whole number, which may be written as 1e6 or 1_000_000."""
    from hebbench_components.core.limits import MAX_SAMPLES

    with contextlib.suppress(InvalidOperation):
        number = Decimal(text)
        if 0 <= number <= MAX_SAMPLES and number == int(number):
            return int(number)
    raise argparse.ArgumentTypeError(
        f"'{text}' is not a whole number from 0 to 9e15, such as 5000 or 1e6"
    )


def _picture_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{3,4})[x×](\d{3,4})", text.lower())
    if not found or not all(400 <= int(side) <= 8000 for side in found.groups()):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a width and height from 400 to 8000, such as 1366x768"
        )
    return int(found[1]), int(found[2])


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _overrides(parser: argparse.ArgumentParser, seed_help: str, *, variant: bool = True) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY.NAME=VALUE",
        help="change a setting, such as oja.step_size=0.1; may be repeated",
    )
    parser.add_argument("--seed", type=int, metavar="S", help=seed_help)
    if variant:
        parser.add_argument("--variant", default="", metavar="NAME", help="one of its variants")


def _playing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("board", metavar="BOARD", help=_BOARD)
    parser.add_argument(
        "--samples",
        type=_count,
        required=True,
        metavar="N",
        help="how many to play; a saved run goes on for this many more",
    )
    _overrides(parser, "start afresh from this seed")


def _run(parser: argparse.ArgumentParser) -> None:
    _playing(parser)
    _json(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="save the run as a .breadboard file"
    )


def _render(parser: argparse.ArgumentParser) -> None:
    _playing(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="such as picture.png"
    )
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument(
        "--size", type=_picture_size, default=(1366, 768), metavar="WxH", help="in pixels"
    )


def _check(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("board", nargs="?", metavar="BOARD", help=_BOARD)
    which.add_argument("--all", action="store_true", help="every lesson")
    _overrides(parser, "judge the run from this seed", variant=False)
    _json(parser)
    parser.add_argument(
        "--submissions", type=Path, metavar="FOLDER", help="judge these by BOARD's claims"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the submissions' table, as CSV"
    )


def _sweep(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("board", metavar="BOARD", help=_BOARD)
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY.NAME=VALUES",
        help="a list such as 0.01,0.1, or FIRST:LAST:COUNT[:log]; may be repeated",
    )
    parser.add_argument(
        "--seeds", type=_count, metavar="K", help="the seeds for each setting (default 1)"
    )
    parser.add_argument("--samples", type=_count, metavar="N", help="the length of a run")
    parser.add_argument(
        "--measure",
        action="append",
        default=[],
        metavar="[NAME=]EXPRESSION",
        help="a column of the table (default: each synapse's norm); may be repeated",
    )
    parser.add_argument(
        "--experiment",
        type=_count,
        metavar="N",
        help="take what is not given from the board's Nth saved experiment",
    )
    _overrides(parser, "the first seed")
    parser.add_argument("--threads", type=_count, metavar="N", help="default: one for each core")
    _json(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the table, as CSV (default: print it)"
    )
