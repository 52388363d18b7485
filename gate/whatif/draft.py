"""A policy while it is being edited: text as it was typed, which only the policy reader turns into limits."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gate.base.names import fold
from gate.base.numbers import number_text
from gate.policy.file import policy_from, to_toml
from gate.policy.model import Key, Policy
from gate.rules import DEFAULT_RULES, RULES


class Draft:
    def __init__(self, policy: Policy) -> None:
        self.on = set(policy.rules)
        # A rule that is off keeps its settings, for when it is switched on again.
        rules = {name: dict(policy.rules.get(name, rule.defaults)) for name, rule in RULES.items()}
        self._document: dict[str, Any] = deepcopy({"weights": {}, **policy.to_document(), "rules": rules})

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
        rules = {name: own for name, own in self._document["rules"].items() if name in self.on}
        off = [name for name in DEFAULT_RULES if name not in self.on]
        return policy_from({**self._document, "rules": rules, "off": off})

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
