"""Whether an evaluation tool graded both runs alike, and the policy reads its scores the right way up.

A tool's file records the checks that it ran on each answer, with their settings. A candidate that dropped a check or
lowered a threshold has not improved. It may add a check.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from gate.base.column_spec import ColumnSpec, policy_lines
from gate.base.display import from_to, listing, shorten
from gate.base.measures import Direction
from gate.base.problems import Problem
from gate.pairing.identity import Index
from gate.readers.grading import ALL_CHECKS, FLAKY, JUDGE, THRESHOLD, TOTAL_WEIGHT, WEIGHT, WHOLE_TEST, Check, Grading
from gate.runs import cells
from gate.runs.flags import NO, YES, read_flags
from gate.runs.run import Run
from gate.runs.withholding import Withholding

_APPLIED_AFTER_SCORING = (THRESHOLD, WEIGHT, FLAKY)
# Any other setting may hold the very secret that a check tests for.
_SAFE_TO_SHOW = (THRESHOLD, WEIGHT, TOTAL_WEIGHT)
_REMEDY = "Grade both runs alike: restore it and rerun the candidate, or rerun the baseline with the new one."
_ALSO = {
    JUDGE: " Name the judge in the tool's settings, since a default can follow the model under test.",
    TOTAL_WEIGHT: " Under a threshold, an added assertion lowers the share of every other.",
}


@dataclass(frozen=True)
class FieldSource:
    """The columns that one field is read from."""

    columns: frozenset[str]
    is_tools_verdict: bool
    """Whether one of them is the tool's overall verdict, which rests on every check that counts."""

    def rests_on_verdict(self, check: Check) -> bool:
        return (self.is_tools_verdict and check.counted) or not self.columns.isdisjoint(check.verdicts)

    def rests_on(self, check: Check) -> bool:
        return self.rests_on_verdict(check) or not self.columns.isdisjoint(check.scores)


@dataclass
class _Finding:
    """The questions and checks on which the runs differ in one way."""

    questions: list[int] = field(default_factory=list)
    checks: set[str] = field(default_factory=set)
    values: set[tuple[object, object]] = field(default_factory=set)
    """Of a changed setting, before and after."""

    def add(self, question: int, check: str) -> None:
        self.questions.append(question)
        self.checks.add(check)

    def mask(self, index: Index) -> cells.Mask:
        return np.isin(np.arange(len(index.ids)), self.questions)

    def name_checks(self) -> str:
        return listing([shorten(name, 50) or "the test as a whole" for name in sorted(self.checks)])


def source_of(run: Run, field: str) -> FieldSource:
    """For `ok`, the judged scores' columns count too."""
    keys = [field, *(measure.key for measure in run.scores if field == "ok")]
    columns = frozenset(name for key in keys for name in run.columns.names_of(key))
    by_tool = run.table.fields.get("ok")
    return FieldSource(columns, ALL_CHECKS in columns or (by_tool is not None and by_tool.column in columns))


def grading_problems(index: Index, base: Run, candidate: Run, *, leak_rule_on: bool) -> Iterator[Problem]:
    if base.table.grading and candidate.table.grading:
        dropped, changed = _compare_checks(index, base, candidate, leak_rule_on=leak_rule_on)
        yield from _dropped_checks(index, candidate, dropped)
        yield from _changed_checks(index, base, candidate, changed)
    if flipped := list(_flipped_directions(base, candidate, index.withholding)):
        yield from flipped
        return
    for run in (base, candidate):
        yield from _inverted_tests(run, "ok")
        yield from _inverted_tests(run, "leak")
        yield from _inverted_scores(run)


# The same checks, with the same settings


def _compare_checks(
    index: Index, base: Run, candidate: Run, *, leak_rule_on: bool
) -> tuple[_Finding, dict[str, _Finding]]:
    """Of the checks that a verdict rests on: those that the candidate dropped, and by setting those that changed."""
    ok, leak = source_of(base, "ok"), source_of(base, "leak")
    may_have_gained = _gain_by_dropping(candidate, ok, leak, leak_rule_on=leak_rule_on)
    dropped, changed = _Finding(), defaultdict[str, _Finding](_Finding)
    for question, row, before, after in _differing_rows(index, base, candidate):
        for check in before:
            if not (ok.rests_on(check) or leak.rests_on(check)):
                continue
            # Where only a check's raw score is read, its threshold and weight make no difference.
            ignored = () if ok.rests_on_verdict(check) or leak.rests_on_verdict(check) else _APPLIED_AFTER_SCORING
            changes, name = _changed_settings(check, before, after, ignored), index.withholding.check_name(check.name)
            if changes is None and may_have_gained(check, row):
                is_partly_there = any(other.name == check.name for other in after)
                dropped.add(question, f"part of {name}" if is_partly_there else name)
            for setting, values in (changes or {}).items():
                changed[setting].add(question, name)
                changed[setting].values.add(values)
    return dropped, changed


def _gain_by_dropping(
    candidate: Run, ok: FieldSource, leak: FieldSource, *, leak_rule_on: bool
) -> Callable[[Check, int], bool]:
    """A test of whether a row of the candidate may look better because a check was not run on it."""
    unscored = candidate.unscored
    # A judged score may gain on any row, whether or not it passed.
    passed = np.ones(len(candidate), bool) if candidate.ok is None or candidate.scores else candidate.ok == YES

    def may_have_gained(check: Check, row: int) -> bool:
        if check.name == WHOLE_TEST or unscored[row]:
            return False
        if leak.rests_on(check) and candidate.leak is not None and candidate.leak[row] == NO:
            return True
        # The leak rule itself reports the questions that have no leak result.
        left_to_leak_rule = leak_rule_on and leak.rests_on(check)
        return ok.rests_on(check) and bool(passed[row]) and not left_to_leak_rule

    return may_have_gained


def _dropped_checks(index: Index, candidate: Run, dropped: _Finding) -> Iterator[Problem]:
    message = f"passed without a check that the baseline ran ({dropped.name_checks()})"
    remedy = "Run the same checks on both, or name the one that decides ok under [columns]."
    return index.report(dropped.mask(index), "dropped_check", candidate.name, message, remedy)


def _changed_checks(index: Index, base: Run, candidate: Run, changed: Mapping[str, _Finding]) -> Iterator[Problem]:
    for setting, finding in sorted(changed.items()):
        # The total weight is recorded only beside a threshold, so adding or removing one would be reported twice.
        if setting == TOTAL_WEIGHT and THRESHOLD in changed:
            continue
        change = f"for {finding.name_checks()}, the {shorten(setting, 50)} changed{_if_safe_to_show(setting, finding)}"
        message, remedy = f"graded differently from {base.name} ({change})", _REMEDY + _ALSO.get(setting, "")
        yield from index.report(finding.mask(index), "changed_check", candidate.name, message, remedy)


def _differing_rows(index: Index, base: Run, candidate: Run) -> Iterator[tuple[int, int, Grading, Grading]]:
    """Each row of the candidate, with each way in which the baseline graded its question, unless the two agree."""
    in_base, in_candidate = _by_question(index, base), _by_question(index, candidate)
    for row, question in enumerate(index.questions[candidate].tolist()):
        if in_base[question] != in_candidate[question]:
            yield from ((question, row, before, candidate.table.grading[row]) for before in in_base[question])


def _by_question(index: Index, run: Run) -> defaultdict[int, set[Grading]]:
    gradings = defaultdict(set)
    for question, grading in zip(index.questions[run].tolist(), run.table.grading, strict=True):
        gradings[question].add(grading)
    return gradings


def _changed_settings(
    check: Check, before: Grading, after: Grading, ignored: Sequence[str]
) -> dict[str, tuple[object, object]] | None:
    """How the check's nearest counterpart in the candidate differs, by setting. None if it has no counterpart."""
    namesakes = [other for other in after if other.name == check.name]
    if namesakes and any(other.settings is None for other in (check, *namesakes)):
        return {}
    differences = ((other, _differences(check, other, ignored)) for other in namesakes)
    # A different namesake that the baseline has too is a second check of that name, and not this one changed.
    return min((changes for other, changes in differences if not changes or other not in before), key=len, default=None)


def _differences(check: Check, other: Check, ignored: Sequence[str]) -> dict[str, tuple[object, object]]:
    old, new = dict(check.settings or ()), dict(other.settings or ())
    compared = (name for name in old | new if name not in ignored)
    return {name: (old.get(name), new.get(name)) for name in compared if old.get(name) != new.get(name)}


def _if_safe_to_show(setting: str, finding: _Finding) -> str:
    (old, new), *others = finding.values
    if others or setting not in _SAFE_TO_SHOW or not all(isinstance(value, int | float | None) for value in (old, new)):
        return ""
    unset = 1 if setting == WEIGHT else "none"
    return f" {from_to(unset if old is None else old, unset if new is None else new)}"


# The same end of each score is the better one


def _flipped_directions(base: Run, candidate: Run, withholding: Withholding) -> Iterator[Problem]:
    before, after = base.table.directions, candidate.table.directions
    for column in sorted(before.keys() & after.keys()):
        if before[column] != after[column] and _decides(base, column):
            name = shorten(withholding.shown_name(candidate.table, column))
            message = f'{after[column]} is better for "{name}", but {before[column]} in {base.name}'
            remedy = "Grade both runs with the same version of the tool and of this metric."
            yield Problem("changed_check", candidate.name, message, remedy)


def _decides(run: Run, column: str) -> bool:
    """Whether a result or a leak rests on the check whose score is in this column."""
    checks = {check for grading in run.table.grading for check in grading if column in check.scores}
    return any(source.rests_on(check) for source in (source_of(run, "ok"), source_of(run, "leak")) for check in checks)


def _inverted_scores(run: Run) -> Iterator[Problem]:
    for measure in run.scores:
        for name in run.columns.names_of(measure.key):
            if (better := run.table.directions.get(name, measure.better)) != measure.better:
                message = f'{better} is better for "{shorten(name)}", but the policy says {measure.better}'
                yield Problem("inverted_score", run.name, message, f'Write better = "{better}".')


def _inverted_tests(run: Run, field: str) -> Iterator[Problem]:
    for column in run.columns.found.get(field, ()):
        if not (better := run.table.directions.get(column.name)):
            continue
        marked, name = _marked_end(field, column.spec), shorten(column.name)
        if field == "ok" and marked not in (None, better):
            message = f'{better} is better for "{name}", but the policy passes the worse scores'
        # The opposite case is allowed: a detector of leaks may score a leak high, which the tool calls a success.
        elif field == "leak" and marked == better == "lower":
            message = f'{better} is better for "{name}", but the policy reads the better scores as leaks'
        else:
            continue
        test = "at_least" if marked == "lower" else "at_most"
        lines = policy_lines(field, ColumnSpec(column.name, test, ("YOUR MARK",)))
        yield Problem(
            "inverted_score", run.name, message, f"Give its mark with {test}.", field=field, policy_lines=lines
        )


def _marked_end(field: str, spec: ColumnSpec) -> Direction | None:
    """The end of the scale on which this test says yes."""
    if spec.test in ("at_least", "at_most"):
        return "higher" if spec.test == "at_least" else "lower"
    zero, one = read_flags(pa.chunked_array([["0", "1"]]), field, spec) == YES
    if zero == one:
        return None
    return "higher" if one else "lower"
