"""Write a commented starter policy from a run's groups and columns.

It guesses no pass mark or unit and switches no rule off: what you must decide is left as a comment.

example:
  gate init baseline.csv --output policy.toml
"""

import argparse
import sys
from pathlib import Path

from gate.base.problems import UnreadableError
from gate.readers.inputs import load_path
from gate.setup.starter_policy import starter_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="RUN", help="a run, usually the baseline, or one file that holds both runs")
    parser.add_argument("--output", metavar="FILE", type=Path, help="write the policy here; it must not exist yet")


def run(options: argparse.Namespace) -> int:
    source = load_path(options.source)
    if source.table is None:
        assert source.problem is not None
        return _refuse(f"{source.problem}. {source.problem.remedy}")
    try:
        policy = starter_policy(source.name, source.table)
    except UnreadableError as error:
        return _refuse(f"{source.name}: {error}. {error.remedy}")
    if options.output is None:
        sys.stdout.write(policy)
        return 0
    try:
        with options.output.open("x", encoding="utf-8") as file:
            file.write(policy)
    except FileExistsError:
        return _refuse(f"{options.output} already exists, and was left as it is. Choose another name.")
    except OSError as error:
        return _refuse(f"{options.output} cannot be written ({error.strerror}).")
    return 0


def _refuse(message: str) -> int:
    print(f"gate init: {message}", file=sys.stderr)
    return 2
