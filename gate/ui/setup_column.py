"""One column's row in the form on Setup: its values, its role, and whatever that role needs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Box

from gate.base import names
from gate.base.column_spec import BLANK_CELL
from gate.base.display import BLANK_NAME, sentence, shorten
from gate.base.numbers import number_text
from gate.base.worked_out import AtK
from gate.pairing.inventory import Role
from gate.present.markup import tag
from gate.rules.words import LABELS
from gate.runs.contents import Kind
from gate.runs.flags import no_values_among
from gate.setup import words
from gate.setup.choices import RETRIEVAL_LIMITS, starting_entry
from gate.setup.survey import Surveyed, Use
from gate.ui import show

KEPT: dict[str, Any] = {"persist_state": "session"}

_Entry = dict[str, object]
"""What the policy says about one column."""

_TESTS = {
    "plain": "says yes",
    "yes": "says yes",
    "no": "says no",
    "at_least": "is at least",
    "at_most": "is at most",
    "one_of": "is one of",
    "contains": "contains",
}
_TESTS_OF_A_KIND = {Kind.NUMBER: ("at_least", "at_most"), Kind.YES_NO: ("yes", "no")}
_UNITS = {"": "not known: compare by ratio", "ms": "milliseconds", "s": "seconds", "us": "microseconds"}
_LIMITS: dict[str, dict[str, str]] = {
    Role.SCORE: {
        "pass_mark": "Optional. With one, each answer passes or fails, and the rules on pass rates apply too.",
        "max_worse": "In the score's own units, overall and in the average over groups.",
        "group_max_worse": "In the score's own units, in any one group.",
        "question_tolerance": "A question that worsens by more than this has regressed.",
    },
    Role.COST: {"max_ratio": "The candidate's mean against the baseline's."},
}
_WIDTHS = [4, 3, 9]
_NEEDS_A_ROLE = (Role.MAYBE_LEAK, Role.MAYBE_RESULT)


def draw(column: Surveyed, proposed: Use, key: str) -> Use:
    about, role_box, details = st.columns(_WIDTHS, vertical_alignment="center")
    with about:
        _title(column.heading, _values(column, proposed))
    roles = {role: label for role, label in words.ROLES.items() if role == proposed.role or _can_be(column, role)}
    role = _select(role_box, "Role", roles, proposed.role, f"{key}_role", label_visibility="collapsed")
    entry = dict(proposed.entry) if role == proposed.role else starting_entry(column, role)
    with details:
        if role:
            entry = _details(column, role, entry, f"{key}_{role}")
        use = Use(role, entry, may_be=proposed.may_be)
        is_as_proposed = (use.role, use.is_open) == (proposed.role, proposed.is_open)
        _say_how_it_reads(column, use, sentence(proposed.why) if proposed.why and is_as_proposed else "")
    return use


def draw_measure(measure: AtK, limits: Mapping[str, object] | None, key: str) -> _Entry | None:
    """The row of a measure of retrieval. Its limits are None where it is only shown."""
    about, switch, details = st.columns(_WIDTHS, vertical_alignment="center")
    with about:
        _title(str(measure), words.RETRIEVAL_KINDS[measure.kind].capitalize())
    if not switch.checkbox(f"Judge {measure}", limits is not None, f"{key}_judged", **KEPT):
        return None
    with details:
        return _limits(Role.SCORE, dict(limits or RETRIEVAL_LIMITS), key, has_a_direction=True)


def _title(name: str, about: str) -> None:
    show.text(tag("b", shorten(name, 80), classes="pg-line"), tag("span", about, classes="pg-quiet pg-small"))


def _details(column: Surveyed, role: str, entry: _Entry, key: str) -> _Entry:
    """Asks for what this role needs."""
    if role in _LIMITS:
        if entry.keys() & {"one_of", "equals"}:
            entry = _counted_values(column, entry, key)
        entry = _limits(role, entry, key, has_a_direction=column.is_worked_out)
        if role == Role.SCORE and (entry.get("optional") or column.blanks_coincide):
            label = "Leave out the questions that are blank in both runs"
            entry["optional"] = st.checkbox(label, bool(entry.get("optional")), f"{key}_optional", **KEPT)
    elif role in names.RETRIEVAL_FIELDS and (column.keys or "key" in entry):
        entry = _key(column, entry, key)
    elif role in names.FLAG_FIELDS and column.profile.columns and not _names_a_winner(entry):
        entry = _test(column, role, entry, key)
    elif role == "latency" and not names.unit_of(column.name):
        unit = _select(st.columns(2)[0], "In", _UNITS, str(entry.get("unit", "")), f"{key}_unit")
        entry = {"unit": unit} if unit else {}
    return entry


def _names_a_winner(entry: _Entry) -> bool:
    return isinstance(entry.get("equals"), Mapping)


def _key(column: Surveyed, entry: _Entry, key: str) -> _Entry:
    first = str(entry["key"]) if entry.get("key") else None
    keys = {name: name for name in (*column.keys, first) if name}
    return {"key": _select(st.columns(2)[0], "The id is under the key", keys, first, f"{key}_key")}


def _values(column: Surveyed, proposed: Use) -> str:
    """Of free text, only a question is quoted, since a reviewer may have found a leak in any answer."""
    if proposed.role == "question" and column.profile.columns and not column.labels:
        return "".join(f"“{shorten(text, 70)}”, …" for text in column.texts[0].drop_null()[:1].to_pylist())
    return words.holds(column)


def _can_be(column: Surveyed, role: str) -> bool:
    if column.only_as or column.is_worked_out:
        return role in (column.only_as or Role.SCORE, Role.SHOWN)
    if role == "retrieved":
        return column.profile.kind in (Kind.LIST, Kind.LABEL, Kind.TEXT)
    if role in _LIMITS:
        return column.profile.kind in (Kind.NUMBER, Kind.YES_NO, *([Kind.LABEL] if role == Role.SCORE else ()))
    return role != Role.SHOWN or column.role not in _NEEDS_A_ROLE


def _say_how_it_reads(column: Surveyed, use: Use, why: str) -> None:
    if use.is_open:
        show.note(f"Say {words.question_about(use)}. {why}", "undecided")
        return
    try:
        read = words.as_read(column, use)
    except ValueError:
        # The form lists every mistake above its button.
        read = ""
    by_chance = "A change for the worse that chance does not explain blocks too." if "alpha" in use.entry else ""
    if explanation := " ".join(filter(None, [why, read, by_chance])):
        show.text(explanation, quiet=True)


def _select(box: Box, label: str, options: Mapping[str, str], first: str | None, key: str, **looks: Any) -> str | None:
    index = None if first is None else list(options).index(first)
    return box.selectbox(label, options, index, options.__getitem__, key, placeholder="Choose", **looks, **KEPT)


def _typed(box: Box, label: str, first: object, key: str, about: str | None = None) -> str:
    text = number_text(first) if isinstance(first, Fraction) else "" if first is None else str(first)
    return str(box.text_input(label, text, key=key, help=about, live=True, autocomplete="off", **KEPT)).strip()


def _limits(role: str, entry: _Entry, key: str, *, has_a_direction: bool) -> _Entry:
    widths = [1, 1] if role != Role.SCORE else [4, 6, 9, 8] if has_a_direction else [6, 6, 7, 8, 7]
    boxes = iter(st.columns(widths, vertical_alignment="bottom"))
    if role == Role.SCORE and not has_a_direction:
        first = entry["better"] if isinstance(entry["better"], str) else None
        entry["better"] = _select(next(boxes), "Better", {"higher": "higher", "lower": "lower"}, first, f"{key}_better")
    for name, about in _LIMITS[role].items():
        given = entry.pop(name, None)
        if name == "question_tolerance" and "pass_mark" in entry:
            continue
        if typed := _typed(next(boxes), LABELS[name].capitalize(), given, f"{key}_{name}", about):
            entry[name] = typed
    return entry


def _counted_values(column: Surveyed, entry: _Entry, key: str) -> _Entry:
    """A label is judged by the share of questions that have one of these values."""
    given = _as_texts(entry.get("one_of") or ([entry["equals"]] if "equals" in entry else []))
    labels = column.profile.categories
    options = list(dict.fromkeys([*given, *column.labels, *([BLANK_CELL] if labels and labels.has_blanks else ())]))
    values = st.multiselect(
        "The share of answers with",
        options,
        given,
        lambda value: value or BLANK_NAME,
        f"{key}_values",
        accept_new_options=True,
        **KEPT,
    )
    if values == given and values:
        return entry
    limits = {name: limit for name, limit in entry.items() if name not in ("equals", "otherwise")}
    others = [value for value in no_values_among(options) if value not in values]
    return limits | {"one_of": values or None} | ({"otherwise": others} if others else {})


def _test(column: Surveyed, field: str, entry: _Entry, key: str) -> _Entry:
    first, operand = _test_in(entry)
    offered = (first, *_TESTS_OF_A_KIND.get(column.profile.kind, ()), "one_of", "contains")
    tests = {test: label for test, label in _TESTS.items() if test in offered}
    if first == "plain":
        tests.pop("yes", None)
    test_box, value_box = st.columns(2)
    how = _select(test_box, f"{words.MEANINGS[field]} if the cell", tests, first, f"{key}_test")
    if how in (None, "plain", "yes", "no"):
        return {} if how == "plain" else {"equals": how and how == "yes"}
    operand = operand if how == first else None
    if how != "one_of":
        label = "Text" if how == "contains" else "Pass mark" if field == "ok" else "Threshold"
        return {how: _typed(value_box, label, operand, f"{key}_{how}") or None}
    given = _as_texts(operand)
    options = list(dict.fromkeys([*given, *column.labels]))
    values = value_box.multiselect("Values", options, given, key=f"{key}_values", accept_new_options=True, **KEPT)
    return entry if values and values == given else _one_of(column, field, values)


def _one_of(column: Surveyed, field: str, values: list[str]) -> _Entry:
    test: _Entry = {"one_of": values or None}
    others = [label for label in column.labels if label not in values]
    # Every value is in view, so those left unticked are known to mean no leak.
    if others and field == "leak" and column.profile.kind == Kind.LABEL:
        test["otherwise"] = others
    return test


def _test_in(entry: Mapping[str, object]) -> tuple[str | None, object]:
    how, operand = next(((key, value) for key, value in entry.items() if key != "otherwise"), ("plain", None))
    if how != "equals":
        return how, operand
    if operand is None or isinstance(operand, bool):
        return (None if operand is None else "yes" if operand else "no"), None
    return "one_of", [operand]


def _as_texts(operands: object) -> list[str]:
    values: Sequence[object] = operands if isinstance(operands, list) else []
    return [number_text(value) if isinstance(value, Fraction) else str(value) for value in values]
