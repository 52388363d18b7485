"""Editing the policy. The fields come from the rules' own definitions, so a new rule appears by itself."""

from functools import partial
from typing import get_args

import streamlit as st

from gate.base.display import count, listing, shorten
from gate.base.numbers import Reading
from gate.policy.model import Key, Policy
from gate.rules import RULES
from gate.rules.definition import Rule
from gate.ui import show
from gate.ui.policy import fields
from gate.ui.policy.desk import Sheet
from gate.whatif.draft import as_text, is_by_group

_CHOICES = {"read_as": get_args(Reading), "unscored": ("undecided", "worst-case")}
_MOST_LISTED = 10


def rules(sheet: Sheet, policy: Policy) -> None:
    for rule in RULES.values():
        _rule(sheet, policy, rule)


def coverage(sheet: Sheet, policy: Policy) -> None:
    about = {
        "min_per_group": "A group with fewer questions makes the verdict undecided.",
        "unscored": "Whether a question with no score makes the verdict undecided, or counts against the candidate.",
    }
    *columns, last = st.columns(3)
    for column, (name, meaning) in zip(columns, about.items(), strict=True):
        with column:
            _setting(sheet, (name,), meaning)
    with last:
        _expected_groups(sheet)
    fields.mistake("min_per_group", policy.mistakes.get(("min_per_group",)))
    fields.mistake("groups", policy.mistakes.get(("groups",)))
    _by_group(sheet, policy, ("weights",), "A group's weight in the group average.", blank="1")


def _rule(sheet: Sheet, policy: Policy, rule: Rule) -> None:
    draft = sheet.what_if.draft
    keys = {name: ("rules", rule.name, name) for name in rule.settings if rule.name in draft.on}
    mistakes = {name: policy.mistakes.get(key) for name, key in keys.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        fields.toggle(rule.title, sheet.key(rule.name), rule.name in draft.on, partial(draft.switch, rule.name))
        if rule.name in draft.on and not any(mistakes.values()) and None not in policy.rules[rule.name].values():
            show.text(f"Block if {shorten(rule.describe(policy.rules[rule.name]), 300)}.", quiet=True)
        elif rule.name == "leak":
            show.text("A confirmed leak still blocks.", quiet=True)
    if not keys:
        return
    plain = [name for name in keys if not is_by_group(rule.settings[name].default)]
    with st.container(key=f"settings_{rule.name}"):
        for column, name in zip(st.columns(max(len(plain), 3)), plain, strict=False):
            with column:
                _setting(sheet, keys[name], rule.settings[name].help)
        for name, key in keys.items():
            if name in plain:
                fields.mistake(name, mistakes[name])
            else:
                _by_group(sheet, policy, key, rule.settings[name].help)


def _setting(sheet: Sheet, key: Key, about: str) -> None:
    draft, name = sheet.what_if.draft, key[-1]
    if name in _CHOICES:
        fields.choice(name, sheet.key(*key), _CHOICES[name], draft.text(key), partial(draft.set, key), about)
    else:
        fields.text(name, sheet.key(*key), draft.text(key), partial(draft.set, key), about)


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
        "groups", sheet.key(*key), list(options), chosen, lambda name: what_if.draft.set(key, options[name]), about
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
            fields.text(name, widget, draft.text(key), partial(draft.set, key), about, blank)
        right.button("Remove", key=sheet.key("remove", *table), disabled=draft.get(key) is None, on_click=remove)
    fields.mistake(name, policy.mistakes.get(table))
    if own := [f"{shorten(group, 30)} = {shorten(as_text(value), 20)}" for group, value in draft.get(table).items()]:
        show.text(f"Set for {count(len(own), 'group')}: {listing(own, most=_MOST_LISTED)}.", quiet=True)
