"""Recompute a JSON report and say whether it holds.

Exits with 0 if it holds, 1 if it does not, and 2 if the report cannot be read or is from a newer version.
A report of a block can hold: this checks the report, and does not say to ship.

example:
  gate verify report.json baseline.csv candidate.csv
"""

import argparse
from collections.abc import Iterator

from gate.base.display import from_to, shorten
from gate.base.problems import UnreadableError
from gate.base.release import __version__
from gate.cli import flags
from gate.judge.decision import Decision
from gate.reports.text_report import for_terminal
from gate.reports.verify import Verification, verify
from gate.review.log import LogError

_MOST_FAULTS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT.json")
    flags.add_runs(parser)
    flags.add_reviews(parser)


def run(options: argparse.Namespace) -> int:
    files = options.base, options.candidate, options.questions, options.reviews
    try:
        verification = verify(options.report, *files, flags.named_log(options))
    except LogError as error:
        options.usage_error(str(error))
    except UnreadableError as error:
        options.usage_error(for_terminal(f"{options.report}: {error}. {error.remedy}"))
    for line in _lines(verification):
        print(for_terminal(line))
    return 1 if verification.faults else 0


def _lines(verification: Verification) -> Iterator[str]:
    if verification.faults:
        yield "The report does NOT hold."
    elif verification.older:
        yield "The report's verdict and judged figures hold. Its wording was NOT checked."
    else:
        yield "The report holds: these files and its policy give its result."
    yield from (f"  - {fault}" for fault in verification.faults[:_MOST_FAULTS])
    if len(verification.faults) > _MOST_FAULTS:
        yield f"  - and {len(verification.faults) - _MOST_FAULTS:,} more"
    if verification.decision is None:
        return
    decision = verification.decision
    yield from ("", f"Paired Gate {__version__} gives: {decision.verdict.upper()}  {decision.headline}")
    if verification.older:
        yield from _since_an_older_version(verification, decision)


def _since_an_older_version(verification: Verification, decision: Decision) -> Iterator[str]:
    older = verification.older
    yield f"The report says that it is from Paired Gate {older}, whose wording cannot be made again."
    if verification.claimed_verdict != decision.verdict:
        then, now = shorten(verification.claimed_verdict).upper(), decision.verdict.upper()
        yield (
            f"The verdict has changed, {from_to(then, now)}: either "
            f"{__version__} judges these files otherwise than {older} did, or the report was edited."
        )
    if verification.claimed_headline != decision.headline:
        claimed = shorten(verification.claimed_headline, 300)
        yield f'Its headline differs from the one above, so do not rely on it: "{claimed}"'
