"""A policy while it is being edited: text as it was typed, which only the policy reader turns into limits."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gate.base.column_spec import ColumnSpec
from gate.base.measures import Measure
from gate.base.names import fold
from gate.base.numbers import number_text
from gate.policy.file import policy_from, to_toml
from gate.policy.model import Key, Policy
from gate.rules import DEFAULT_RULES
from gate.rules.definition import Rule, Settings
from gate.rules.labels import LABELS, of_rule
from gate.rules.scores import SETTINGS, ScoreTable, score_rule, with_default_limit


class Draft:
    def __init__(self, policy: Policy) -> None:
        self.on = set(policy.rules)
        self.definitions = dict(policy.definitions)
        """Those that are off too. They keep their settings, for when they are switched on again."""
        empty: dict[str, Any] = {table: {} for table in ("weights", "rules", *SETTINGS)}
        self._document = deepcopy(empty | policy.to_document())
        for name, rule in self.definitions.items():
            self._write(rule, policy.rules.get(name, rule.defaults))

    def add(self, table: ScoreTable, measure: Measure) -> None:
        """Judges a measure that was only shown. An unknown direction is left to be chosen."""
        settings = with_default_limit(table, {key: setting.default for key, setting in SETTINGS[table].items()})
        spec = measure.spec or ColumnSpec(measure.name)
        rule = score_rule(table, measure.name, settings, spec)
        if rule.name not in self.definitions:
            self.definitions[rule.name] = rule
            self._write(rule, {**settings, "better": measure.better})
            self._document[table][measure.name].update(spec.as_score(measure.name))
        self.switch(rule.name, True)

    def get(self, key: Key) -> Any:
        return self._table(key).get(key[-1])

    def text(self, key: Key) -> str:
        return as_text(self.get(key))

    def set(self, key: Key, value: object) -> None:
        """None takes the key out."""
        if value is None:
            self._table(key).pop(key[-1], None)
        else:
            self._table(key)[key[-1]] = value

    def switch(self, rule: str, on: bool) -> None:
        self.on = self.on | {rule} if on else self.on - {rule}

    def key_of_group(self, table: Key, group: str) -> Key:
        """The policy may spell a group in another way than the runs do."""
        return *table, next((name for name in self.get(table) if fold(name) == fold(group)), group)

    def policy(self) -> Policy:
        """With its `problem`, if anything typed is invalid."""
        tables: dict[str, dict[str, Any]] = {table: {} for table in ("rules", *SETTINGS)}
        for name, rule in self.definitions.items():
            if name in self.on:
                tables[rule.key[0]][rule.key[1]] = self.get(rule.key)
        off = [name for name in DEFAULT_RULES if name not in self.on]
        return policy_from({**self._document, **tables, "off": off})

    def subject(self, key: Key) -> str:
        """What a key of `Policy.mistakes` is, in plain words."""
        rule = next((rule for rule in self.definitions.values() if rule.key == key[:2]), None)
        if rule is None:
            return f"the {LABELS.get(key[0], key[0])}"
        return of_rule(rule.title, key[2]) if key[2:] else f"“{rule.title}”"

    def _write(self, rule: Rule, settings: Settings) -> None:
        """A required setting that is still empty is kept, so that its own field gets the mistake."""
        table, name = rule.key
        given = (key for key, setting in rule.settings.items() if settings[key] is not None or not setting.optional)
        self._document[table].setdefault(name, {}).update({key: deepcopy(settings[key]) for key in given})

    def _table(self, key: Key) -> dict[str, Any]:
        table = self._document
        for step in key[:-1]:
            table = table[step]
        return table


def as_text(value: object) -> str:
    return "" if value is None else number_text(value) if isinstance(value, Fraction) else str(value)


def is_by_group(value: object) -> bool:
    return isinstance(value, Mapping)


def successor_file(old: Policy, new: Policy, reason: str) -> str | None:
    """None until there is a reason: a limit that moves must leave a record of why, and of what it was."""
    if new.problem or not any(sign.isalpha() for sign in reason):
        return None
    return to_toml(replace(new, reason=reason.strip(), replaces=old.fingerprint))
