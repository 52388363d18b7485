"""Judge a candidate run against a baseline.

Exits with 0 on pass, 1 on block, and 2 on undecided or wrong usage.

examples:
  gate check baseline.csv candidate.csv --policy policy.toml
  gate check baseline.csv candidate.csv --output report.html --output report.json
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from gate.cli import output_files, reading_flags
from gate.judge.engine import compare
from gate.readers.reviews_file import load_reviews
from gate.reports.formats import SUFFIXES, Extras, render
from gate.review.log import Log
from gate.review.reviewed import under_review

EXIT_CODES = {"pass": 0, "block": 1, "undecided": 2}


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "base", metavar="BASE", help="the baseline run, as a file or a folder; or one that holds both runs"
    )
    parser.add_argument("candidate", metavar="CANDIDATE", nargs="?", help="the candidate run")
    reading_flags.add_questions(parser)


def add_reviews(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reviews", metavar="FILE", help="the project's reviews, as the dashboard exports them")
    parser.add_argument("--log", metavar="FILE", type=Path, help="apply this decision log's reviews, after those")


def named_log(options: argparse.Namespace) -> Log | None:
    """A name that is mistyped must not read as a log with no leak in it."""
    if options.log is not None and not options.log.is_file():
        options.usage_error(f"{options.log} is not a file")
    return options.log and Log(options.log)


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


def run(options: argparse.Namespace) -> int:
    written, printed = _destinations(options)
    policy = reading_flags.with_chosen_rows(reading_flags.written_policy(options), options)
    log = named_log(options)
    files = partial(compare, options.base, options.candidate, policy, questions=options.questions)
    if log is None:
        decision, extras = files(reviews=options.reviews), Extras(options.include_text)
    else:
        reviewed = under_review(files(), options.reviews and load_reviews(options.reviews), log)
        if reviewed.error:
            options.usage_error(reviewed.error)
        decision, extras = reviewed.official, Extras(options.include_text, reviewed.entries)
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
