"""Arguments in, a report and an exit code out. Each subcommand of `gate` is a module that only calls the library."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from gate.base.release import __version__

COMMANDS = ("check", "rank", "init", "calibrate", "ui", "verify")
EXIT_CODES = {"pass": 0, "block": 1, "undecided": 2}


class _StoreOnce(argparse.Action):
    """argparse would keep the last value and drop the others, so a second --policy would undo the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest) is not self.default:
            parser.error(f"{flag} is given twice, and takes one value")
        setattr(options, self.dest, value)


def build_parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gate", description="May this change to a RAG or LLM system ship?")
    parser.add_argument("--version", action="version", version=f"Paired Gate {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f"gate.cli.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=about.splitlines()[0],
            description=about,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.register("action", None, _StoreOnce)
        module.add_arguments(command)
        command.set_defaults(run=module.run, usage_error=command.error)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # A command starts sooner without the others' imports.
    options = build_parser([name for name in arguments[:1] if name in COMMANDS] or COMMANDS).parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    return int(options.run(options))
