"""The flags that say which policy to use and which rows to read."""

import argparse
from dataclasses import replace

from gate.base.names import ROLE_WORDS
from gate.policy.file import load_policy
from gate.policy.model import Policy

_WHERE_FLAGS = {"both": "--where", "base": "--baseline-where", "candidate": "--candidate-where"}


def add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="FILE", help="the rules, as TOML; without it, the four default rules")
    for side, flag in _WHERE_FLAGS.items():
        about = (
            f"read only these rows as {'both runs' if side == 'both' else 'the ' + ROLE_WORDS[side]}; may be repeated"
        )
        parser.add_argument(
            flag, dest=f"where_{side}", metavar="COLUMN=VALUE", type=_condition, action="append", help=about
        )


def add_questions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="FILE", help="the frozen question set")


def written_policy(options: argparse.Namespace) -> Policy:
    return Policy() if options.policy is None else load_policy(options.policy)


def with_chosen_rows(policy: Policy, options: argparse.Namespace) -> Policy:
    """The flags that choose rows become part of the policy, so that its fingerprint and a report record them."""
    where = dict(policy.where)
    for side, flag in _WHERE_FLAGS.items():
        if conditions := getattr(options, f"where_{side}"):
            if len(dict(conditions)) < len(conditions):
                options.usage_error(f"{flag} names a column twice; rows must meet every condition")
            where[side] = {**where.get(side, {}), **dict(conditions)}
    return replace(policy, where=where)


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals or not column.strip():
        raise argparse.ArgumentTypeError("write it as COLUMN=VALUE")
    return column.strip(), value
