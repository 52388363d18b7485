"""What a visitor has answered in the browser. Answers become part of the policy, and so of its fingerprint."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import streamlit as st

from gate.column_spec import ColumnSpec
from gate.policy import Policy
from gate.question_fields import ONLY_GROUP


@dataclass
class Answers:
    source: str = ""
    files: Mapping[str, object] = field(default_factory=dict)
    off: tuple[str, ...] = ()
    one_group: bool = False
    columns: dict[str, ColumnSpec] = field(default_factory=dict)
    where: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def any(self) -> bool:
        return bool(self.off or self.one_group or self.columns or self.where)


def current() -> Answers:
    return cast(Answers, st.session_state.setdefault("_answers", Answers()))


def forget() -> None:
    st.session_state["_answers"] = Answers()


def switch_off(*rules: str) -> None:
    current().off += rules


def use_one_group() -> None:
    current().one_group = True


def applied_to(policy: Policy, source: str, files: Mapping[str, object]) -> Policy:
    if (current().source, current().files.get("policy")) != (source, files.get("policy")):
        forget()
    answers = current()
    if answers.files != files:
        # Column names carry over to the next run. A waiver does not: the new files may measure the rule.
        answers.off, answers.one_group = (), False
    answers.source, answers.files = source, files
    if not answers.any:
        return policy
    return replace(
        policy.without(*answers.off),
        groups=(ONLY_GROUP,) if answers.one_group else policy.groups,
        replaces=policy.fingerprint if "policy" in files else "",
        columns={**policy.columns, **answers.columns},
        where={**policy.where, **answers.where},
    )
