"""What a visitor has answered in the browser. Answers become part of the policy, and so of its fingerprint."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import streamlit as st

from gate.base.column_spec import ColumnSpec, in_order
from gate.base.names import fold
from gate.pairing.question_fields import ONLY_GROUP
from gate.policy.model import Policy
from gate.readers.inputs import Input
from gate.readers.table import Table
from gate.runs.columns import lookup
from gate.runs.selection import with_part_names


@dataclass
class Answers:
    source: str = ""
    files: Mapping[str, object] = field(default_factory=dict)
    off: tuple[str, ...] = ()
    one_group: bool = False
    columns: dict[str, tuple[ColumnSpec, ...]] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    where: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def any(self) -> bool:
        return bool(self.off or self.one_group or self.columns or self.ignore or self.where)


def current() -> Answers:
    return cast(Answers, st.session_state.setdefault("_answers", Answers()))


def forget() -> None:
    st.session_state["_answers"] = Answers()


def switch_off(*rules: str) -> None:
    current().off += rules


def ignore(name: str) -> None:
    current().ignore += (name,)


def read(field: str, *specs: ColumnSpec) -> None:
    current().columns[field] = in_order(specs)


def use_one_group() -> None:
    current().one_group = True


def applied_to(policy: Policy, source: str, files: Mapping[str, object], runs: Iterable[Input]) -> Policy:
    if (current().source, current().files.get("policy")) != (source, files.get("policy")):
        forget()
    answers = current()
    if answers.files != files:
        _keep_what_fits(answers, [own for run in runs if run.table for own in with_part_names(run.table)])
    answers.source, answers.files = source, files
    if not answers.any:
        return policy
    return replace(
        policy.without(*answers.off),
        groups=(ONLY_GROUP,) if answers.one_group else policy.groups,
        replaces=policy.fingerprint if "policy" in files else "",
        columns={**policy.columns, **answers.columns},
        ignore=tuple({fold(name): name for name in (*policy.ignore, *answers.ignore)}.values()),
        where={**policy.where, **answers.where},
    )


def _keep_what_fits(answers: Answers, tables: list[Table]) -> None:
    """Columns carry over to new files that have them. Waivers and pairing by row hold for one pair only."""

    def fits(column: str | None) -> bool:
        return column is not None and any(lookup(table.data, column) for table in tables)

    answers.off, answers.ignore, answers.one_group = (), (), False
    answers.columns = {
        field: specs for field, specs in answers.columns.items() if all(fits(spec.column) for spec in specs)
    }
    answers.where = {side: rows for side, rows in answers.where.items() if all(map(fits, rows))}
