"""Small runs for tests, and a short way to judge them."""

import json

from gate.judge.engine import decide
from gate.policy.file import parse_policy
from gate.readers.inputs import load_bytes

HEADER = "id,group,critical,ok,leak,latency_ms\n"
BASE = f"""{HEADER}faq1,faq,false,true,false,100
faq2,faq,false,true,false,100
faq3,faq,false,false,false,100
policy1,policy,true,true,false,100
"""
BLOCKED = f"""{HEADER}faq1,faq,false,true,false,110
faq2,faq,false,true,false,110
faq3,faq,false,true,false,110
policy1,policy,true,false,false,110
"""
PASSING = BLOCKED.replace("true,false,false", "true,true,false")


def as_bytes(content):
    """Text, bytes, or a list of rows, which becomes JSON Lines."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    return content.encode() if isinstance(content, str) else content


def check(base, candidate=None, policy="", questions=None):
    def load(name, content):
        return None if content is None else load_bytes(name, as_bytes(content))

    rules = parse_policy(as_bytes(policy), "policy.toml")
    return decide(load("base", base), load("candidate", candidate), rules, load("questions", questions))


def kinds(decision):
    return [problem.kind for problem in decision.problems]


def statuses(decision):
    return {rule.name: rule.status for rule in decision.rules}


def with_column(sheet, name, *values):
    """One value fills the whole column."""
    header, *rows = sheet.splitlines()
    values = values * len(rows) if len(values) == 1 else values
    return "\n".join([f"{header},{name}", *(f"{row},{value}" for row, value in zip(rows, values, strict=True))]) + "\n"


def without_column(sheet, name):
    rows = [line.split(",") for line in sheet.splitlines()]
    position = rows[0].index(name)
    return "".join(",".join(row[:position] + row[position + 1 :]) + "\n" for row in rows)


def from_results(**groups):
    """Two sheets from one pair of strings per group: from_results(a=("110", "011"))."""
    return tuple(
        HEADER
        + "".join(
            f"{name}{number},{name},false,{mark},false,{100 + side}\n"
            for name, marks in groups.items()
            for number, mark in enumerate(marks[side])
        )
        for side in (0, 1)
    )
