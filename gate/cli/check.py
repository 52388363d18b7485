"""Judge a candidate run against a baseline.

Exits with 0 on pass, 1 on block, and 2 on undecided or wrong usage.

example:
  gate check baseline.csv candidate.csv --policy policy.toml
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from gate.engine import compare
from gate.policy import Policy
from gate.policy_file import load_policy
from gate.present import json_report, text_report

EXIT_CODES = {"pass": 0, "block": 1, "undecided": 2}
FORMATS = {"text": text_report.render, "json": json_report.render}
_WHERE_FLAGS = {"both": "--where", "baseline": "--baseline-where", "candidate": "--candidate-where"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", help="the baseline run, or one file that holds both runs")
    parser.add_argument("candidate", metavar="CANDIDATE", nargs="?", help="the candidate run")
    parser.add_argument("--policy", metavar="FILE", help="the rules, as TOML; without it, the four default rules")
    parser.add_argument("--questions", metavar="FILE", help="the frozen question set")
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("--output", metavar="FILE", type=Path, help="write the report here")
    for side, flag in _WHERE_FLAGS.items():
        about = f"read only these rows as {'both runs' if side == 'both' else 'the ' + side}; may be repeated"
        parser.add_argument(
            flag, dest=f"where_{side}", metavar="COLUMN=VALUE", type=_condition, action="append", help=about
        )


def run(options: argparse.Namespace) -> int:
    decision = compare(options.base, options.candidate, _policy(options), questions=options.questions)
    report = FORMATS[options.format](decision)
    if options.output:
        options.output.write_text(report, "utf-8")
    else:
        sys.stdout.write(report)
    return EXIT_CODES[decision.verdict]


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals or not column.strip():
        raise argparse.ArgumentTypeError("write it as COLUMN=VALUE")
    return column.strip(), value


def _policy(options: argparse.Namespace) -> Policy:
    """The flags that choose rows become part of the policy, so that its fingerprint and a report record them."""
    policy = Policy() if options.policy is None else load_policy(options.policy)
    where = dict(policy.where)
    for side, flag in _WHERE_FLAGS.items():
        if conditions := getattr(options, f"where_{side}"):
            if len(dict(conditions)) < len(conditions):
                options.usage_error(f"{flag} names a column twice; rows must meet every condition")
            where[side] = {**where.get(side, {}), **dict(conditions)}
    return replace(policy, where=where)
