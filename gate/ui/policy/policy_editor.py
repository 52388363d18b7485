"""Editing the policy. The fields come from the rules' own definitions, so a new rule appears by itself."""

from functools import partial
from typing import get_args

import streamlit as st

from gate.base.display import count, listing, shorten
from gate.base.measures import Direction
from gate.base.numbers import Reading
from gate.policy.model import Key, Policy
from gate.rules import RULES
from gate.rules.definition import Rule
from gate.rules.outcomes import Scope
from gate.rules.words import LABELS
from gate.ui import show
from gate.ui.policy import fields
from gate.ui.policy.desk import Sheet
from gate.whatif.edits import as_text, is_by_group

_CHOICES = {"read_as": get_args(Reading), "unscored": ("undecided", "worst-case"), "better": get_args(Direction)}
_ON_RATES = (Scope.OVERALL, Scope.GROUP_AVERAGE, Scope.EACH_GROUP)
_MOST_LISTED, _PER_ROW = 10, 3


def rules(sheet: Sheet, policy: Policy) -> None:
    what_if = sheet.what_if
    has_rates = what_if.paired is None or what_if.paired.has_pass_rates
    for rule in RULES.values():
        is_added = rule.name in what_if.draft.on and not rule.on_by_default
        if has_rates or is_added or not rule.measure.counts_passes or rule.scope not in _ON_RATES:
            _rule(sheet, policy, rule)
    if not has_rates:
        show.text("Rules on pass rates appear once a score has a pass mark.", quiet=True)


def coverage(sheet: Sheet, policy: Policy) -> None:
    about = {
        "min_per_group": "A group with fewer questions makes the verdict undecided.",
        "unscored": "Whether a question with no result makes the verdict undecided, or counts against the candidate.",
    }
    *columns, last = st.columns(3, vertical_alignment="bottom")
    for column, (name, meaning) in zip(columns, about.items(), strict=True):
        with column:
            _setting(sheet, (name,), meaning)
    with last:
        _expected_groups(sheet)
    for name in ("min_per_group", "groups"):
        fields.mistake(_label(name), policy.mistakes.get((name,)))
    _by_group(sheet, policy, ("weights",), "A group's weight in the group average.", blank="1")


def describe(sheet: Sheet, policy: Policy, rule: Rule) -> None:
    if rule.name in sheet.what_if.draft.on and not any(key[:2] == rule.key for key in policy.mistakes):
        described = policy.definitions[rule.name].describe(policy.rules[rule.name])
        show.text(f"Block if {shorten(described, 400)}.", quiet=True)
    elif rule.name == "leak":
        show.text("A confirmed leak still blocks.", quiet=True)


def _rule(sheet: Sheet, policy: Policy, rule: Rule) -> None:
    draft = sheet.what_if.draft
    with st.container(horizontal=True, vertical_alignment="center"):
        fields.toggle(rule.title, sheet.key(rule.name), rule.name in draft.on, partial(draft.switch, rule.name))
        describe(sheet, policy, rule)
    if rule.name in draft.on and rule.settings:
        with st.container(key=f"settings_{rule.name}"):
            settings(sheet, policy, rule)


def settings(sheet: Sheet, policy: Policy, rule: Rule) -> None:
    plain = [name for name, setting in rule.settings.items() if not is_by_group(setting.default)]
    for start in range(0, len(plain), _PER_ROW):
        for column, name in zip(st.columns(_PER_ROW, vertical_alignment="bottom"), plain[start:], strict=False):
            with column:
                _setting(sheet, (*rule.key, name), rule.settings[name].help, optional=rule.settings[name].optional)
    for name, setting in rule.settings.items():
        if name in plain:
            fields.mistake(_label(name), policy.mistakes.get((*rule.key, name)))
        else:
            _by_group(sheet, policy, (*rule.key, name), setting.help)


def _setting(sheet: Sheet, key: Key, about: str, *, optional: bool = False) -> None:
    draft, name = sheet.what_if.draft, key[-1]
    label, widget, about = _label(name), sheet.key(*key), f"{about} In the file: `{name}`."
    if name in _CHOICES:
        fields.choice(label, widget, _CHOICES[name], draft.text(key), partial(draft.set, key), about)
    elif isinstance(draft.get(key), bool):
        fields.toggle(label, widget, draft.get(key), partial(draft.set, key))
    elif optional:
        fields.text(label, widget, draft.text(key), lambda text: draft.set(key, text.strip() or None), about, "not set")
    else:
        fields.text(label, widget, draft.text(key), partial(draft.set, key), about)


def _label(name: str) -> str:
    return LABELS[name].capitalize()


def _expected_groups(sheet: Sheet) -> None:
    what_if, key = sheet.what_if, ("groups",)
    listed, present = list(what_if.original.policy.groups or ()), what_if.group_names
    options: dict[str, list[str] | None] = {"not listed": None}
    if listed:
        options[f"as listed ({len(listed):,})"] = listed
    if present and set(present) != set(listed):
        options[f"as in the runs ({len(present):,})"] = present
    chosen = next(name for name, groups in options.items() if groups == what_if.draft.get(key))
    about = "The groups that the runs must hold, no more and no fewer."
    fields.choice(
        _label("groups"),
        sheet.key(*key),
        list(options),
        chosen,
        lambda name: what_if.draft.set(key, options[name]),
        about,
    )


def _by_group(sheet: Sheet, policy: Policy, table: Key, about: str, blank: str = "") -> None:
    """One group at a time, so that the page is as short with 200 groups as with two."""
    draft, name = sheet.what_if.draft, table[-1]
    groups = list(dict.fromkeys([*sheet.what_if.group_names, *draft.get(table)]))
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    group = left.selectbox("Group", groups, key=sheet.key(*table), persist_state="session")
    if group is not None:
        key = draft.key_of_group(table, group)
        widget = sheet.key(*key)

        def remove() -> None:
            draft.set(key, None)
            st.session_state[widget] = ""

        with middle:
            fields.text(_label(name), widget, draft.text(key), partial(draft.set, key), about, blank)
        right.button("Remove", key=sheet.key("remove", *table), disabled=draft.get(key) is None, on_click=remove)
    fields.mistake(_label(name), policy.mistakes.get(table))
    if own := [f"{shorten(group, 30)} = {shorten(as_text(value), 20)}" for group, value in draft.get(table).items()]:
        show.text(f"Set for {count(len(own), 'group')}: {listing(own, most=_MOST_LISTED)}.", quiet=True)
