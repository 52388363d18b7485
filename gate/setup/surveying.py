"""From files to a survey of their columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.base import names
from gate.base.column_spec import ColumnSpec
from gate.judge.decision import Decision
from gate.pairing.inventory import Role
from gate.pairing.profile import Profile
from gate.runs.columns import Column, lookup
from gate.runs.run import Run
from gate.setup.layout import HEADINGS, Files, Layout
from gate.setup.matching import match_questions
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use


def take_survey(files: Files, layout: Layout | None) -> Survey:
    """It has no columns where a run cannot be read. The layout is settled, or None."""
    files = compared = files.with_rows_of(layout)
    twins: dict[str, tuple[str, str]] = {}
    if layout and layout.by == HEADINGS:
        compared, twins = files.side_by_side(layout)
    is_one_run = compared.is_one_run
    decision = (replace(files, candidate=files.base) if is_one_run else compared).decision
    columns: dict[str, Surveyed] = {}
    for own in _columns(decision) if all(map(decision.run, names.SIDES)) else ():
        if own.name in twins:
            own = replace(own, spec=ColumnSpec(twins[own.name][1], baseline_column=twins[own.name][0]))
        # One column can serve two fields.
        name = own.name if own.name not in columns or own.entry else f"{own.name}, again as {own.use.role}"
        columns.setdefault(name, own)
    survey = Survey(files, decision, columns, is_one_run, is_side_by_side=bool(twins))
    return _paired(survey) if columns else survey


def _paired(survey: Survey) -> Survey:
    """With every column compared by the likeliest way to pair the questions."""
    match = match_questions(survey)
    columns = {
        name: replace(own, profile=replace(own.profile, questions=match.questions))
        for name, own in survey.columns.items()
    }
    return replace(survey, columns=columns, by_row=match.by_row, identity=match.uses)


def _columns(decision: Decision) -> Iterator[Surveyed]:
    policy, withholding = decision.policy, decision.withholding
    assert withholding is not None
    runs = {side: run for side in names.SIDES if (run := decision.run(side))}
    for field in (*names.FIELDS, *(rule.name for rule in policy.scores)):
        for spec in _read_by(field, policy.plan.columns.get(field, ()), *runs.values()):
            contents = {
                run: run.contents_of(Column(found[0][0], spec, found[0][1]))
                for side, run in runs.items()
                if (found := lookup(run.table.data, spec.column_of(side) or ""))
            }
            name, use = spec.column or "", Use(field, _test_and_unit(spec))
            if field not in names.FIELDS:
                table, _, name = field.partition(".")
                limits = {key: own for key, own in policy.rules[field].items() if own is not None and own is not False}
                use = Use(table, {**use.entry, **limits})
            plain = ColumnSpec(spec.column, baseline_column=spec.baseline_column)
            yield Surveyed(name, plain, Profile(contents, None), use, withholding)
    for entry in decision.inventory:
        profile = entry.profile
        name = withholding.column_name(profile.run.table, profile.column)
        is_read = entry.field is not None and entry.field not in profile.run.columns.rivals
        if name and not is_read and entry.role != Role.CHOOSES_ROWS:
            use = Use(Role.IGNORED if entry.role == Role.IGNORED else Role.SHOWN)
            yield Surveyed(name, ColumnSpec(name.removesuffix(".…")), profile, use, withholding, entry)


def _read_by(field: str, named: Sequence[ColumnSpec], base: Run, candidate: Run) -> list[ColumnSpec]:
    """What the policy names, whether the files have it or not; or else what was found by its name."""
    before, after = (run.columns.specs_of(field) for run in (base, candidate))
    if named:
        found = list(named)
    elif len(before) == len(after) == 1 and before[0].column != after[0].column:
        found = [replace(after[0], baseline_column=before[0].column)]
    else:
        found = list(dict.fromkeys([*after, *before]))
    return [spec for spec in found if spec.column]


def _test_and_unit(spec: ColumnSpec) -> dict[str, object]:
    written = replace(spec, baseline_column=None).to_document()
    return {key: own for key, own in written.items() if key != "column"} if isinstance(written, dict) else {}
