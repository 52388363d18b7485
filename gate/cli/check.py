"""Judge a candidate run against a baseline.

Exits with 0 on pass, 1 on block, and 2 on undecided or wrong usage.

examples:
  gate check baseline.csv candidate.csv --policy policy.toml
  gate check baseline.csv candidate.csv --output report.html --output report.json
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gate.cli import output_files, reading_flags
from gate.judge.decision import Decision
from gate.judge.engine import compare
from gate.reports.formats import SUFFIXES, Extras, render
from gate.review.log import Entry, Log, LogError

EXIT_CODES = {"pass": 0, "block": 1, "undecided": 2}


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "base", metavar="BASE", help="the baseline run, as a file or a folder; or one that holds both runs"
    )
    parser.add_argument("candidate", metavar="CANDIDATE", nargs="?", help="the candidate run")
    reading_flags.add_questions(parser)


def add_reviews(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reviews", metavar="FILE", help="reviewers' corrections, as the dashboard exports them")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add_reviews(parser)
    reading_flags.add(parser)
    parser.add_argument(
        "--format",
        choices=SUFFIXES,
        action="append",
        default=[],
        help="one for each --output, in order; one more is printed",
    )
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="write a report, or replace an earlier one; with no --format, the file's suffix chooses it",
    )
    parser.add_argument(
        "--include-text", action="store_true", help="quote regressed questions and answers in HTML and Markdown"
    )
    parser.add_argument("--log", metavar="FILE", type=Path, help="add this decision log's entries for these runs")


def run(options: argparse.Namespace) -> int:
    written, printed = _destinations(options)
    policy = reading_flags.with_chosen_rows(reading_flags.written_policy(options), options)
    decision = compare(options.base, options.candidate, policy, questions=options.questions, reviews=options.reviews)
    extras = Extras(options.include_text, _entries(options, decision))
    for path, format_name in written.items():
        try:
            output_files.write(path, render(format_name, decision, extras))
        except OSError as error:
            options.usage_error(f"{path} cannot be written ({error.strerror})")
    sys.stdout.write(render(printed, decision, extras))
    return EXIT_CODES[decision.verdict]


def _destinations(options: argparse.Namespace) -> tuple[dict[Path, str], str]:
    """The format of each file, and the format to print."""
    by_suffix = {suffix: name for name, suffix in SUFFIXES.items()}
    outputs = options.output
    formats = options.format or [by_suffix.get(path.suffix.lower(), "text") for path in outputs]
    if len(formats) - len(outputs) not in (0, 1):
        options.usage_error("give one --format for each --output, and at most one more to print")
    inputs = (options.base, options.candidate, options.policy, options.questions, options.reviews, options.log)
    taken = {Path(path).resolve() for path in inputs if path}
    for path in outputs:
        if path.resolve() in taken:
            options.usage_error(f"--output {path} would overwrite an input or another report")
        if not taken.isdisjoint(path.resolve().parents):
            options.usage_error(f"--output {path} is inside a run's folder, and would become part of that run")
        if not output_files.may_write(path):
            options.usage_error(
                f"--output {path} exists and is not a report of the gate, so it was left as it is. "
                "Choose another name; a candidate run goes after the baseline, with no flag."
            )
        taken.add(path.resolve())
    return dict(zip(outputs, formats, strict=False)), [*formats, "text"][len(outputs)]


def _entries(options: argparse.Namespace, decision: Decision) -> Sequence[Entry]:
    if options.log is None:
        return ()
    try:
        if not options.log.is_file():
            raise LogError(f"{options.log} is not a file")
        entries = Log(options.log).entries(decision)
    except LogError as error:
        options.usage_error(str(error))
    return entries
