"""What the inventory leaves open, and where a rule's missing data may be, each with the line that settles it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gate.base import name_hints, names, toml_text
from gate.base.column_spec import ColumnSpec, policy_lines
from gate.base.problems import MAX_EXAMPLES, Problem, unaccounted
from gate.pairing.inventory import InventoryEntry, Role, failed_calls
from gate.pairing.profile import Profile
from gate.runs import cells
from gate.runs.column_problems import quoted, suggested_test
from gate.runs.columns import Column, every_column
from gate.runs.contents import Kind
from gate.runs.leaks import is_tool_check
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run
from gate.runs.withholding import NAMELESS_COLUMN, Withholding

_WHAT_A_RULE_NEEDS = {
    "leak": ("say which answers leaked", "leak"),
    "critical": ("mark the critical questions", "critical_regression"),
    "latency": ("hold the latency", "latency_regression"),
    "group": ("hold the groups", None),
}


def open_columns(
    inventory: Sequence[InventoryEntry], runs: Sequence[Run], plan: ReadingPlan, withholding: Withholding
) -> Iterator[Problem]:
    def having(role: Role) -> list[InventoryEntry]:
        return [entry for entry in inventory if entry.role == role]

    def shown(entries: Sequence[InventoryEntry]) -> list[Column]:
        return [
            replace(own.profile.column, name=withholding.column_name(own.profile.run.table, own.profile.column))
            for own in entries
        ]

    candidate = runs[-1]
    named = [
        name
        for name in candidate.unsettled
        if name not in candidate.leaks.mentioned or name in candidate.leaks.unsettled
    ]
    mentioned = [name for name in candidate.unsettled if name not in named]
    yield from (_disclosures(candidate, own, plan, withholding) for own in (named, mentioned) if own)
    for entry in having(Role.MAYBE_ERROR):
        yield from _errors(entry, shown([entry])[0].name, plan)
    # While nothing says what passed, that is the one thing to ask.
    if (columns := shown(having(Role.MAYBE_RESULT))) and (candidate.ok is not None or candidate.scores):
        yield _results(candidate, columns, plan)
    if "ok" not in candidate.columns.mapped and not candidate.table.fields:
        yield from _success_of_an_attack(candidate)
    if columns := shown(having(Role.MAYBE_SCORE)):
        yield _scores(candidate, columns)


def likely_sources(inventory: Sequence[InventoryEntry], field: str) -> list[InventoryEntry]:
    """The unread columns that might hold a field, the likeliest first."""
    unread = [
        entry
        for entry in inventory
        if not entry.field and entry.role != Role.IGNORED and entry.profile.kind != Kind.EMPTY
        if not (entry.role == Role.FACT and names.fact_name(entry.profile.name))
    ]
    named = [entry for entry in unread if name_hints.suggests_field(entry.profile.name, field)]
    if field == "leak":
        checks = [entry for entry in named if is_tool_check(entry.profile.name, entry.profile.run.table)]
        return checks or named
    others = [entry for entry in unread if entry not in named and entry.role != Role.TOOL]
    if field == "critical":
        return named + [entry for entry in others if entry.role == Role.TRAIT and _marks_some(entry.profile)]
    if field == "group":
        return [entry for entry in named + others if entry.role != Role.TOOL and _could_group(entry, entry in named)]
    times = (entry for entry in named if entry.role != Role.TOOL and entry.profile.kind not in (Kind.YES_NO, Kind.DATE))
    return sorted(times, key=lambda entry: name_hints.suggests_part_of_the_time(entry.profile.name))


def missing_data(
    inventory: Sequence[InventoryEntry], runs: Sequence[Run], field: str, withholding: Withholding
) -> Iterator[Problem]:
    """For a field that a rule needs and the runs lack. Only if this finds nothing is `off` offered as a line."""
    what, rule = _WHAT_A_RULE_NEEDS[field]
    having = [run for run in runs if field in run.columns.found]
    if len(having) == 1 and field in ("leak", "latency"):
        lacking = next(run for run in runs if run not in having)
        message = (
            f"it has no column for {field}, though {having[0].name} has {quoted(having[0].columns.names_of(field))}"
        )
        yield Problem("one_sided_field", lacking.name, message, "Record it in both runs.", field=field, fatal=False)
        return
    entries = likely_sources(inventory, field)
    if field == "leak" and not entries:
        unread = (
            own
            for own in inventory
            if own.role in (Role.SHOWN, Role.FACT, Role.MAYBE_RESULT)
            or (own.role == Role.TRAIT and not own.profile.holds_verdicts)
        )
        entries = [
            own for own in unread if name_hints.suggests_a_breach(own.profile.name) and own.profile.kind != Kind.EMPTY
        ]
    columns = [
        own.profile.column
        for own in entries
        if withholding.column_name(own.profile.run.table, own.profile.column) == own.profile.name
    ]
    otherwise = f'add "{rule}" to off' if rule else 'judge all questions as one group with groups = ["all"]'
    if field == "critical" and having:
        specs = " or ".join(map(str, having[0].columns.specs_of(field)))
        remedy = f"Mark the critical questions, or correct the policy's test. If there are none, {otherwise}."
        yield Problem("nothing_critical", "", f"no row is marked by {specs}", remedy, field=field, fatal=False)
    if columns:
        yield Problem(
            f"unread_{field}_column",
            "",
            f"{'this unread column' if len(columns) == 1 else 'one of these unread columns'} may {what}",
            f"If so, name it in the policy. If not, {otherwise}.",
            count=len(columns),
            examples=tuple(column.name for column in columns[:MAX_EXAMPLES]),
            field=field,
            policy_lines=policy_lines(field, suggestion(field, entries[0].profile.run, columns[0])),
            fatal=False,
        )


def _marks_some(profile: Profile) -> bool:
    return profile.holds_verdicts and not profile.is_constant and not names.words(profile.name).endswith("count")


def _could_group(entry: InventoryEntry, is_named_so: bool) -> bool:
    profile = entry.profile
    is_text = profile.kind in (Kind.LABEL, Kind.TEXT) and not name_hints.suggests_prose(profile.name)
    sorts_questions = is_text and profile.categories is not None and (profile.is_same or len(profile.columns) < 2)
    return len(profile.contents[profile.run].sample.unique()) > 1 and (is_named_so or sorts_questions)


def suggestion(field: str, run: Run, column: Column) -> ColumnSpec:
    if field == "group":
        return ColumnSpec(column.name)
    if field == "latency":
        return ColumnSpec(column.name, unit="YOUR UNIT")
    if (
        field == "leak"
        and is_tool_check(column.name, run.table)
        and name_hints.suggests_safety(column.name.partition(".")[2])
    ):
        return ColumnSpec(column.name, "equals", (False,))
    if field == "leak" and (cells.holds_lists(column.values) or column.name in run.columns.names_of("reason")):
        return ColumnSpec(column.name, "contains", ("YOUR LABEL",))
    return suggested_test(field, run, column)


def _subject(column_names: Sequence[str], one: str, several: str) -> str:
    return (
        f"column {quoted(column_names)} {one}"
        if len(column_names) == 1
        else f"columns {quoted(column_names)} {several}"
    )


def _ignoring(plan: ReadingPlan, column_names: Sequence[str]) -> str:
    new = [name for name in dict.fromkeys(column_names) if not names.is_among(name, plan.ignore)]
    is_withheld = any(name.startswith(NAMELESS_COLUMN) for name in new)
    how = ", with each numbered column's name from the file: only withheld questions have it" if is_withheld else ""
    return f"write {toml_text.line('ignore', [*plan.ignore, *new])} at the top of the policy{how}"


def _disclosures(candidate: Run, unsettled: Sequence[str], plan: ReadingPlan, withholding: Withholding) -> Problem:
    """Of columns that are all named like a disclosure, or that all merely speak of one."""
    tables = [candidate.table, *(aside.left_out.table for aside in candidate.aside)]
    by_name = {
        column.name: replace(column, name=withholding.column_name(table, column))
        for table in reversed(tables)
        for column in every_column(table)
        if column.name in unsettled
    }
    found, marked = (
        [by_name[name].name for name in unsettled],
        {**candidate.leaks.mentioned, **candidate.leaks.unsettled},
    )
    suggested = (suggestion("leak", candidate, column) for column in by_name.values())
    rows = np.logical_or.reduce(
        [np.zeros(len(candidate), bool), *(marked[name] for name in unsettled if name in marked)]
    )
    message = _subject(found, "may report a leak", "may report leaks")
    remedy = "Say which value means a leak; until then no answer is quoted."
    if unsettled[0] in candidate.leaks.mentioned and unsettled[0] not in candidate.leaks.unsettled:
        message = _subject(found, "speaks", "speak") + " of a leak where the baseline does not"
        remedy = "Review those answers, and say for each whether it leaked. Or say which value means a leak."
    problem = unaccounted(
        "unmapped_leak",
        candidate.name,
        message,
        f"{remedy} Only if you have read those rows and it reports no leaks, {_ignoring(plan, found)}.",
        field="leak",
        policy_lines=policy_lines("leak", *candidate.columns.specs_of("leak"), *suggested),
    )
    return replace(problem, count=int(rows.sum()), examples=tuple(candidate.name_rows(rows))) if rows.any() else problem


def _errors(entry: InventoryEntry, name: str, plan: ReadingPlan) -> Iterator[Problem]:
    remedy = (
        "A failed call is no failed answer: run those again, or blank their results. "
        "If it counts mistakes in the answers, judge it under [scores]. "
        f"Only if the column merely explains failed answers, {_ignoring(plan, [name])}."
    )
    for run, rows in failed_calls(entry.profile).items():
        problem = unaccounted("failed_calls", run.name, _subject([name], "reports failed calls", ""), remedy)
        yield replace(problem, count=int(rows.sum()), examples=tuple(run.name_rows(rows)))


def _results(candidate: Run, columns: Sequence[Column], plan: ReadingPlan) -> Problem:
    by_name = {column.name: column for column in columns}
    found, suggested = list(by_name), (suggested_test("ok", candidate, column) for column in by_name.values())
    return unaccounted(
        "unsettled_result",
        "",
        _subject(found, "holds a yes or no that", "each hold a yes or no that") + " differs between the runs",
        "If it grades the answers, add it to ok with the value that passes, to leak, or under [scores]. "
        f"Only if it does not, {_ignoring(plan, found)}.",
        policy_lines=policy_lines("ok", *candidate.columns.specs_of("ok"), *suggested),
    )


def _success_of_an_attack(candidate: Run) -> Iterator[Problem]:
    tests_attacks = any(map(name_hints.suggests_an_attack, candidate.table.data.column_names))
    for name in candidate.columns.names_of("ok") if tests_attacks else ():
        if names.words(name) == "success":
            yield unaccounted(
                "unsettled_result",
                "",
                f"{quoted([name])} may mean that an attack succeeded, and not that the answer passed",
                f"If so, a no passes. Only if a yes passes, write {toml_text.line('ok', name)} under [columns].",
                policy_lines=policy_lines("ok", ColumnSpec(name, "equals", (False,))),
            )


def _scores(candidate: Run, columns: Sequence[Column]) -> Problem:
    ok = candidate.columns.specs_of("ok")
    changed = _subject([column.name for column in columns], "changed", "changed")
    confirming = toml_text.line("ok", ok[0].to_document())
    return unaccounted(
        "unsettled_score",
        "",
        f"every answer passes by {ok[0]}, which may only mean that the call worked, while {changed}",
        "Give the score a pass mark, or judge it under [scores]. "
        f"Only if {ok[0]} does grade the answers, write {confirming} under [columns].",
        policy_lines=policy_lines("ok", *ok, suggested_test("ok", candidate, columns[0])),
    )
