"""The measures that no policy names: every number and yes/no, each value of a label, and whether cells are blank."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow as pa

from gate.base import name_hints
from gate.base.chunks import take
from gate.base.column_spec import BLANK_CELL, PLACEHOLDER, ColumnSpec
from gate.base.display import BLANK_NAME
from gate.base.measures import Direction, Measure, Settled, Values
from gate.base.names import is_among
from gate.pairing.inventory import InventoryEntry, Role, repeats
from gate.pairing.profile import Profile
from gate.pairing.table import Paired
from gate.pairing.tool_checks import reading
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column
from gate.runs.contents import MOST_LABELS, Kind
from gate.runs.flags import NO, YES, Flags, no_values_among, read_flags
from gate.runs.run import Run
from gate.runs.withholding import HIDDEN, Withholding

Found = tuple[Measure, list[Values]]
"""With its values on every row of the baseline and of the candidate."""

_FEWEST_BEYOND_CHANCE = 5


def with_unjudged_measures(
    paired: Paired, inventory: Sequence[InventoryEntry], ignore: Sequence[str], withholding: Withholding
) -> Paired:
    def measures_in(entry: InventoryEntry) -> list[Found]:
        columns = entry.profile.columns.values()
        settled: Settled = "ignore" if any(is_among(own.name, ignore) for own in columns) else None
        settled = "a role" if entry.is_open else settled
        found = _measures_in(entry, withholding)
        return [(replace(measure, settled_by=measure.settled_by or settled), own) for measure, own in found]

    with ThreadPoolExecutor() as pool:
        found = [own for listed in pool.map(measures_in, inventory) for own in listed]
    values = [dict(side.values) for side in paired.sides]
    taken = {measure.name for measure in paired.base.values}
    for measure, by_run in found:
        while measure.name in taken:
            measure = replace(measure, name=f"{measure.name} (column)")
        taken.add(measure.name)
        for side, side_values, own in zip(paired.sides, values, by_run, strict=True):
            own = own if side.rows is None else own.take(side.rows)
            # A number that no rule reads is just another cell of a leaked row, and may be what leaked.
            side_values[measure] = own if measure.unit == "rate" else own.without(paired.secret[side.question])
    return replace(
        paired, base=replace(paired.base, values=values[0]), candidate=replace(paired.candidate, values=values[1])
    )


def _measures_in(entry: InventoryEntry, withholding: Withholding) -> Iterator[Found]:
    profile = entry.profile
    if entry.role == "answer" and len(profile.columns) == 2:
        answers = [own.blanks for own in profile.contents.values()]
        if any(own.any() for own in answers):
            yield from _blanks(profile, answers, "blank answers", withholding)
        return
    if not entry.may_hold_results or _is_judged_whole(entry):
        return
    name = withholding.column_name(profile.run.table, profile.column)
    if profile.kind in (Kind.NUMBER, Kind.YES_NO):
        yield from _number(entry, name)
    if profile.kind != Kind.LABEL:
        before, after = (own.gaps for own in profile.contents.values())
        # A mean over the rows that are left would hide those that are gone.
        if before.mean() < 0.5 and after.sum() - before.sum() >= _FEWEST_BEYOND_CHANCE:
            yield from _blanks(profile, [before, after], f"{name}: {BLANK_NAME}", withholding)
    # What a tool calls an answer or a reason is prose, however few its values.
    elif not profile.is_same and not (entry.role == Role.TOOL and name_hints.suggests_prose(profile.name)):
        yield from _label_values(profile, withholding)


def _is_judged_whole(entry: InventoryEntry) -> bool:
    """It is simply the result, or a score, and so is among the measures already."""
    run = entry.profile.run
    fields = [measure.key for measure in run.scores] + ["ok"] * (len(run.columns.names_of("ok")) == 1)
    read = (column for field in fields for column in run.columns.found.get(field, ()))
    return any(own.name == entry.profile.name and not own.spec.test for own in read)


def _spec(profile: Profile, shown_name: str) -> ColumnSpec:
    before, after = (column.name for column in profile.columns.values())
    if shown_name != after:
        return ColumnSpec(shown_name.removesuffix(".…"))
    is_named_apart = any(own.spec.baseline_column for own in _tests_on(profile))
    return ColumnSpec(after, baseline_column=before if is_named_apart else None)


def _tests_on(profile: Profile) -> list[Column]:
    """The column as `ok` and each score read it."""
    run = profile.run
    fields = ("ok", *(measure.key for measure in run.scores))
    return [own for field in fields for own in run.columns.found.get(field, ()) if own.name == profile.name]


def _number(entry: InventoryEntry, name: str) -> Iterator[Found]:
    profile = entry.profile
    values = [own.numbers for own in profile.contents.values()]
    is_shared = profile.name in profile.run.table.shared
    if any(own.gaps.all() for own in values) or profile.numbers_rows or is_shared:
        return
    if profile.is_same and not profile.is_named_like_a_result:
        return
    is_a_rate = profile.kind == Kind.YES_NO and not profile.is_price
    repeats_ok = is_a_rate and _repeats_a_judgement(profile, [own.numbers for own in values])
    measure = Measure(
        name=name,
        kind="cost" if profile.is_price else "score",
        better=profile.better,
        unit="rate" if is_a_rate else "own",
        spec=_spec(profile, name),
        settled_by="a test" if entry.field or repeats_ok or _is_a_check_behind_ok(profile) else None,
    )
    yield measure, values


def _is_a_check_behind_ok(profile: Profile) -> bool:
    ok, checks = reading(profile.run, "ok"), (check for grading in set(profile.run.table.grading) for check in grading)
    return any(profile.name in check.verdicts and ok.rests_on_verdict(check) for check in checks)


def _label_values(profile: Profile, withholding: Withholding) -> Iterator[Found]:
    labels = profile.categories
    assert labels is not None and labels.labels is not None
    values = labels.labels | ({-1: BLANK_CELL} if labels.has_blanks else {})
    rows = {code: [own == code for own in labels.codes] for code in values}
    better = _directions(profile, rows)
    column = withholding.column_name(profile.run.table, profile.column)
    no_values = no_values_among(values.values())
    for code, value in values.items():
        if _is_tested(profile, value) or _repeats_a_judgement(profile, rows[code]):
            continue
        sides = zip(profile.columns.items(), rows[code], strict=True)
        may_name = not value or any(withholding.may_name(run.table, own, value, held) for (run, own), held in sides)
        spec = replace(
            _spec(profile, column),
            test="equals",
            operands=(value if may_name else f"{PLACEHOLDER}VALUE",),
            otherwise=tuple(own for own in no_values if own != value),
        )
        name = f"{column}: {(value or BLANK_NAME) if may_name else f'{HIDDEN} {code + 1}'}"
        measure = Measure(name=name, kind="label", better=better[code], unit="rate", spec=spec)
        yield measure, list(map(Values.of, rows[code]))


def _directions(profile: Profile, rows: Mapping[int, list[Mask]]) -> dict[int, Direction | None]:
    """A value that only passing answers have is better higher, and one that only failing answers have, lower."""
    results = [run.ok_as_judged for run in profile.columns]
    found: dict[int, Direction | None] = {}
    for code, by_run in rows.items():
        held = [own[chosen] for own, chosen in zip(results, by_run, strict=True) if own is not None]
        passes, fails = (any(result in own for own in held) for result in (YES, NO))
        found[code] = None if passes == fails else "higher" if passes else "lower"
    if len(found) == 2 and "lower" in found.values():
        # The other value is simply the absence of that failure.
        return {code: own or "higher" for code, own in found.items()}
    return found


def _is_tested(profile: Profile, value: str) -> bool:
    cell = pa.chunked_array([[value]], pa.string())
    return any(read_flags(cell, "ok", own.spec)[0] == YES for own in _tests_on(profile))


def _repeats_a_judgement(profile: Profile, by_run: Sequence[np.ndarray]) -> bool:
    """It is the result, or a judged test on this column, or the opposite of one."""
    results = {run: run.ok_as_judged for run in profile.columns}
    return _repeats_one_of([results], profile, by_run) or _repeats_a_test(profile, by_run)


def _repeats_a_test(profile: Profile, by_run: Sequence[np.ndarray]) -> bool:
    tests = [
        {run: read_flags(column.values, "ok", test.spec) for run, column in profile.columns.items()}
        for test in _tests_on(profile)
        if test not in profile.run.columns.found.get("ok", ())
    ]
    return _repeats_one_of(tests, profile, by_run)


def _repeats_one_of(
    judgements: Sequence[Mapping[Run, Flags | None]], profile: Profile, by_run: Sequence[np.ndarray]
) -> bool:
    values = dict(zip(profile.columns, by_run, strict=True))
    opposite = {run: 1 - own for run, own in values.items()}
    return any(repeats(values, own) or repeats(opposite, own) for own in judgements)


def _blanks(profile: Profile, rows: Sequence[Mask], name: str, withholding: Withholding) -> Iterator[Found]:
    if _repeats_a_test(profile, rows):
        return
    words: dict[str, None] = {}
    for (run, column), own in zip(profile.columns.items(), rows, strict=True):
        written = cells.text(take(column.values, np.flatnonzero(own))).drop_null().unique()[:MOST_LABELS].to_pylist()
        words |= dict.fromkeys(word for word in written if withholding.may_name(run.table, column, word, own))
    spec = _spec(profile, withholding.column_name(profile.run.table, profile.column))
    spec = replace(spec, test="one_of" if words else "equals", operands=(BLANK_CELL, *words))
    yield Measure(name=name, kind="label", better="lower", unit="rate", spec=spec), list(map(Values.of, rows))
