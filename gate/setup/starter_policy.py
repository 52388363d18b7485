"""A setup as a commented policy file. Whatever is still open stays a comment."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gate.base import toml_text
from gate.base.column_spec import PLACEHOLDER
from gate.base.display import shorten
from gate.base.name_hints import suggests_a_cost
from gate.base.problems import Problem
from gate.judge.open_changes import OpenChange
from gate.pairing.inventory import Role
from gate.policy.file import to_toml
from gate.rules import RULES
from gate.rules.definition import Rule
from gate.setup import words
from gate.setup.choices import Setup, policy_of, written
from gate.setup.survey import Survey
from gate.setup.uses import Use

_WIDTH = 100
_PLACEHOLDERS = {"better": "DIRECTION", "one_of": "VALUES", "equals": "VALUE"}


def starter_policy(survey: Survey, setup: Setup, changes: Sequence[OpenChange] = ()) -> str:
    policy = policy_of(survey, setup)
    policy = replace(policy, name=policy.name or "Release policy")
    head = _comment(
        f"A starter policy for runs like {toml_text.value(shorten(survey.files.base.name))}. Its limits are examples, "
        "not standards: settle them before you look at a candidate. To use a line that starts with one #, remove the #."
    )
    notes = [line for choice in words.chosen(survey, setup) for line in _comment(choice)]
    unused = (_rule(rule) for name, rule in RULES.items() if name not in policy.rules and not rule.on_by_default)
    parts: list[Iterable[str]] = [head, notes, to_toml(policy).splitlines(), _to_settle(survey, setup)]
    parts += [*(_ways_out(own.problem(policy)) for own in changes), *_costs(survey, setup), *unused]
    return _written(parts)


def _to_settle(survey: Survey, setup: Setup) -> Iterator[str]:
    for question in words.to_settle(survey, setup):
        yield from _comment(f"To settle: {question}")
    for name, use in setup.uses.items():
        if use.is_open:
            yield from _comment(f"{toml_text.value(shorten(name))} holds {words.holds(survey.columns[name])}.")
            yield from _lines_for(survey, setup, name, use)


def _lines_for(survey: Survey, setup: Setup, name: str, use: Use) -> Iterator[str]:
    def filled(own: Use) -> Use:
        blank = {key: PLACEHOLDER + _PLACEHOLDERS.get(key, "MARK") for key, value in own.entry.items() if value is None}
        return replace(own, entry={**own.entry, **blank})

    profile = survey.columns[name]
    if use.role == Role.SCORE:
        column = {"column": profile.spec.to_document()} if profile.spec.column != profile.name else {}
        section = toml_text.section(f"scores.{toml_text.key(profile.name)}", {**column, **filled(use).entry})
        yield from (f"# {line}" for line in section.split("\n"))
        return
    field, use = (use.role, use) if use.role else ("ok", Use("ok", {"equals": None}))
    entries = [
        written(survey.columns[key], filled(own)) for key, own in (setup.columns_for(field) | {name: use}).items()
    ]
    yield from _comment("Under [columns]:" if setup.uses[name].role else "List it in ignore or, under [columns]:")
    yield "# " + toml_text.line(field, entries if len(entries) > 1 else entries[0])


def _ways_out(problem: Problem) -> Iterator[str]:
    yield from _comment(f"To settle: {problem}. {problem.remedy}")
    yield from (f"# {line}" for line in problem.policy_lines.split("\n"))


def _costs(survey: Survey, setup: Setup) -> Iterator[list[str]]:
    for name, own in survey.columns.items():
        if setup.uses[name].role == Role.SHOWN and suggests_a_cost(name) and own.profile.is_price:
            column = [] if own.spec.column == name else ["# " + toml_text.line("column", own.spec.to_document())]
            about = _comment("This cost is shown, and not judged until it is named.")
            yield [*about, f"# [{Role.COST}.{toml_text.key(name)}]", *column, "# max_ratio = 1.2"]


def _rule(rule: Rule) -> Iterator[str]:
    meaning = "" if None in rule.defaults.values() else f": block if {rule.describe(rule.defaults)}"
    yield from _comment(f"{rule.title} (off until it is named){meaning}.")
    yield f"# [rules.{rule.name}]"
    for key, setting in rule.settings.items():
        line = toml_text.line(key, f"{PLACEHOLDER}LIMIT" if setting.default is None else setting.default)
        yield f"# {line:<26}# {setting.help}"


def _written(parts: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, ("\n".join(map(toml_text.printable, lines)) for lines in parts))) + "\n"


def _comment(text: str) -> Iterator[str]:
    """Two marks for prose and one for a setting, so that it is plain which lines can be switched on."""
    return (f"## {line}" for line in textwrap.wrap(text, _WIDTH))
