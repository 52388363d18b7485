"""Propose a policy from your own runs, and say what was chosen.

It guesses no pass mark, unit or doubtful direction. In a terminal it asks for them; elsewhere they stay as comments.

examples:
  gate init baseline.csv candidate.csv --output policy.toml
  gate init runs.csv --baseline-where model=v1 --candidate-where model=v2
"""

import argparse
import sys
from pathlib import Path

from gate.base import toml_text
from gate.base.display import listing, sentence
from gate.cli import asking, check, output_files, reading_flags
from gate.readers.inputs import load_path
from gate.setup import words
from gate.setup.choices import changes_left_open, policy_of
from gate.setup.layout import Files
from gate.setup.proposal import propose
from gate.setup.starter_policy import starter_policy
from gate.setup.surveying import take_survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    check.add_run_arguments(parser)
    reading_flags.add(parser)
    parser.add_argument("--output", metavar="FILE", type=Path, help="write the policy here; it must not exist yet")


def run(options: argparse.Namespace) -> int:
    if options.output and options.output.exists():
        return _refuse(output_files.already_exists(options.output))
    candidate, questions = (path and load_path(path) for path in (options.candidate, options.questions))
    start = reading_flags.with_chosen_rows(reading_flags.written_policy(options), options)
    if start.problem:
        return _refuse(f"{start.problem}. {start.problem.remedy}")
    files = Files(load_path(options.base), candidate, start, questions, policy_is_given=bool(options.policy))
    can_ask, layout = sys.stdin.isatty() and sys.stderr.isatty(), files.likely_layout
    if layout and not layout.is_settled and can_ask:
        layout = asking.which_runs(layout, files.ways_to_split[layout.by])
    if layout and not layout.is_settled:
        held = listing([toml_text.value(own) for own in files.ways_to_split[layout.by]], most=20)
        flags = (
            "--where COLUMN=VALUE" if candidate else "--baseline-where COLUMN=VALUE and --candidate-where COLUMN=VALUE"
        )
        return _refuse(f"{toml_text.value(layout.by)} holds {held}. Choose with {flags}.")
    survey = take_survey(files, layout)
    if not survey.columns:
        return _refuse(" ".join(f"{own}. {own.remedy}" for own in survey.decision.problems if own.fatal))
    setup = asking.what_is_open(survey, propose(survey)) if can_ask else propose(survey)
    changes = changes_left_open(files.decide(policy_of(survey, setup)), setup)
    if can_ask:
        setup, changes = asking.ways_out_of(changes, setup)
    policy = starter_policy(survey, setup, changes)
    to_settle = (*words.to_settle(survey, setup), *(sentence(own.message) for own in changes))
    for line in (*words.chosen(survey, setup), *(f"To settle: {own}" for own in to_settle)):
        print(toml_text.printable(line), file=sys.stderr)
    if options.output is None:
        sys.stdout.write(policy)
        return 0
    refusal = output_files.create(options.output, policy)
    return _refuse(refusal) if refusal else 0


def _refuse(message: str) -> int:
    print(f"gate init: {toml_text.printable(message)}", file=sys.stderr)
    return 2
