"""Asking, in a terminal, what a proposed setup leaves open. An empty answer leaves it so."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.base import toml_text
from gate.base.display import sentence, shorten
from gate.base.numbers import parse_number
from gate.judge.open_changes import OpenChange
from gate.pairing.inventory import Role
from gate.runs.contents import Kind
from gate.setup import words
from gate.setup.choices import Setup, lacking
from gate.setup.layout import Layout
from gate.setup.settling import ways_out
from gate.setup.starting_uses import starting_entry
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use


def which_runs(layout: Layout, values: list[str]) -> Layout:
    _say(f"{_quoted(layout.by)} tells the runs apart.")
    options = {value: _quoted(value) for value in values}
    base = _choose("Which is the baseline?", options)
    return Layout(layout.by, base, base and _choose("Which is the candidate?", options))


def what_is_open(survey: Survey, setup: Setup) -> Setup:
    uses = dict(setup.uses)

    def choose_column(question: str, role: str, fitting: list[str]) -> None:
        options = {name: f"{_quoted(name)}: {words.holds(survey.columns[name])}" for name in fitting}
        if options and (name := _choose(question, options)):
            own = "ok" if role == Role.SCORE and survey.columns[name].profile.kind != Kind.NUMBER else role
            uses[name] = Use(own, starting_entry(survey.columns[name], own))

    def unused() -> list[str]:
        return [name for name, use in uses.items() if use.role == Role.SHOWN and survey.columns[name].profile.columns]

    if not (setup.by_row or setup.columns_for("id") or setup.columns_for("question")):
        choose_column("Which column identifies a question?", "id", unused())
    if not any(use.judges_answers or use.role is None for use in uses.values()):
        choose_column(
            "Which column grades the answers?", Role.SCORE, [own for own in unused() if survey.columns[own].labels]
        )
    waived = set(setup.waived)
    for field in (field for field in lacking(survey, setup) if field not in waived):
        fitting = [name for name in unused() if uses[name].may_be == field]
        choose_column(f"Which column says {words.UNCHECKED[field]}?", field, fitting)
        is_held = any(use.role == field for use in uses.values())
        if not is_held and _choose("Go on without that check?", {"yes": "yes, switch its rule off"}):
            waived.add(field)
    uses |= {name: _settled(survey.columns[name], use) for name, use in uses.items() if use.is_open}
    return replace(setup, uses=uses, waived=frozenset(waived))


def ways_out_of(changes: Sequence[OpenChange], setup: Setup) -> tuple[Setup, list[OpenChange]]:
    """With the changes that are still open."""
    left = []
    for change in changes:
        ways = {way.choice: way for way in ways_out(change)}
        if choice := _choose(f"\n{sentence(change.message)}", dict(zip(ways, ways, strict=True))):
            setup = replace(setup, ways_out=(*setup.ways_out, ways[choice]))
        else:
            left.append(change)
    return setup, left


def _settled(column: Surveyed, use: Use) -> Use:
    _say(f"\n{_quoted(column.name)} holds {words.holds(column)}.")
    if use.role is None:
        role = _choose("What is it?", {own: words.ROLES[own] for own in ("ok", "leak", Role.IGNORED)})
        use = Use(role, starting_entry(column, role)) if role else use
    question = f"Say {words.question_about(use)}."
    entry = dict(use.entry)
    for key in (key for key, value in use.entry.items() if value is None):
        if key == "better":
            entry[key] = _choose(question, {"higher": "higher", "lower": "lower"})
            if entry[key] and (mark := _number("A pass mark, if it has one:")) is not None:
                entry["pass_mark"] = mark
        elif key == "equals":
            entry[key] = {"yes": True, "no": False}.get(_choose(question, {"yes": "a yes", "no": "a no"}) or "")
        elif key == "one_of":
            entry[key] = [
                own.strip() for own in _ask(f"{question} Separate them by commas:").split(",") if own.strip()
            ] or None
        else:
            entry[key] = _number(f"{question} {key.replace('_', ' ').capitalize()}:")
    return Use(use.role, entry)


def _choose(question: str, options: Mapping[str, str]) -> str | None:
    numbered = dict(zip(map(str, range(1, len(options) + 1)), options, strict=True))
    _say("\n".join([question, *(f"  {number}  {options[key]}" for number, key in numbered.items())]))
    while (answer := _ask("A number, or Enter for none:")) and answer not in numbered:
        _say(f"Type 1 to {len(options)}.")
    return numbered.get(answer)


def _number(question: str) -> object:
    while answer := _ask(question):
        try:
            return parse_number(answer)
        except ValueError as error:
            _say(f"That {error}.")
    return None


def _ask(prompt: str) -> str:
    """Not `input`, which prompts on standard output, where the policy may be going."""
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _say(text: str) -> None:
    print("\n".join(map(toml_text.printable, text.split("\n"))), file=sys.stderr)


def _quoted(name: str) -> str:
    return toml_text.value(shorten(name, 60))
