"""Recompute a JSON report and say whether it holds.

Exits with 0 if it holds, 1 if it does not, and 2 if the report cannot be read or is from a newer version.
A report of a block can hold: this checks the report, and does not say to ship.

example:
  gate verify report.json baseline.csv candidate.csv
"""

import argparse
from collections.abc import Iterator

from gate.base.display import shorten
from gate.base.problems import UnreadableError
from gate.base.release import __version__
from gate.cli.check import add_reviews, add_run_arguments, named_log
from gate.reports.text_report import for_terminal
from gate.reports.verify import Verification, verify
from gate.review.log import LogError

_MOST_FAULTS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT.json")
    add_run_arguments(parser)
    add_reviews(parser)


def run(options: argparse.Namespace) -> int:
    files = options.base, options.candidate, options.questions, options.reviews
    try:
        found = verify(options.report, *files, named_log(options))
    except LogError as error:
        options.usage_error(str(error))
    except UnreadableError as error:
        options.usage_error(for_terminal(f"{options.report}: {error}. {error.remedy}"))
    for line in _lines(found):
        print(for_terminal(line))
    return 1 if found.faults else 0


def _lines(found: Verification) -> Iterator[str]:
    if found.faults:
        yield "The report does NOT hold."
    elif found.older:
        yield "The report's verdict and judged figures hold. Its wording was NOT checked."
    else:
        yield "The report holds: these files and its policy give its result."
    yield from (f"  - {fault}" for fault in found.faults[:_MOST_FAULTS])
    if len(found.faults) > _MOST_FAULTS:
        yield f"  - and {len(found.faults) - _MOST_FAULTS:,} more"
    if found.decision is None:
        return
    verdict, headline = found.decision.verdict, found.decision.headline
    yield from ("", f"Paired Gate {__version__} gives: {verdict.upper()}  {headline}")
    if not found.older:
        return
    yield f"The report says that it is from Paired Gate {found.older}, whose wording cannot be made again."
    if found.claimed_verdict != verdict:
        yield (
            f"The verdict has changed, from {shorten(found.claimed_verdict).upper()} to {verdict.upper()}: either "
            f"{__version__} judges these files otherwise than {found.older} did, or the report was edited."
        )
    if found.claimed_headline != headline:
        yield f'Its headline differs from the one above, so do not rely on it: "{shorten(found.claimed_headline, 300)}"'
