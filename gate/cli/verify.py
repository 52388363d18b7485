"""Recompute a JSON report and say whether it holds.

Exits with 0 if it holds, 1 if it does not, and 2 if the report cannot be read.
A report of a block can hold: this checks the report, and does not say to ship.

example:
  gate verify report.json baseline.csv candidate.csv
"""

import argparse

from gate.cli.check import add_run_arguments
from gate.present.text_report import for_terminal
from gate.problems import UnreadableError
from gate.verify import verify

_MOST_FAULTS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT.json")
    add_run_arguments(parser)


def run(options: argparse.Namespace) -> int:
    try:
        faults = verify(options.report, options.base, options.candidate, options.questions)
    except UnreadableError as error:
        options.usage_error(for_terminal(f"{options.report}: {error}. {error.remedy}"))
    print("The report does NOT hold." if faults else "The report holds: these files and its policy give its result.")
    for fault in faults[:_MOST_FAULTS]:
        print(f"  - {for_terminal(fault)}")
    return 1 if faults else 0
