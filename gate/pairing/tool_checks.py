"""Two runs of a tool are compared only if each question was graded alike. The candidate may add a check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from gate.base.display import listing, shorten
from gate.base.problems import Problem
from gate.pairing.identity import Index
from gate.readers.grading import FLAKY, JUDGE, THRESHOLD, TOTAL_WEIGHT, WEIGHT, WHOLE_TEST, Check, Grading
from gate.readers.tools.results import ALL_CHECKS
from gate.runs import cells
from gate.runs.flags import BLANK, NO, YES
from gate.runs.run import Run

_APPLIED_AFTER_SCORING = (THRESHOLD, WEIGHT, FLAKY)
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

    def rests_on_verdict(self, check: Check) -> bool:
        return (self.is_tools_verdict and check.counted) or not self.columns.isdisjoint(check.verdicts)

    def rests_on(self, check: Check) -> bool:
        return self.rests_on_verdict(check) or not self.columns.isdisjoint(check.scores)


@dataclass
class _Finding:
    questions: list[int] = field(default_factory=list)
    checks: set[str] = field(default_factory=set)
    values: set[tuple[object, object]] = field(default_factory=set)

    def add(self, question: int, check: str) -> None:
        self.questions.append(question)
        self.checks.add(check)

    def mask(self, index: Index) -> cells.Mask:
        return np.isin(np.arange(len(index.ids)), self.questions)

    def name_checks(self) -> str:
        return listing([shorten(name, 50) or "the test as a whole" for name in sorted(self.checks)])


def reading(run: Run, field: str) -> FieldSource:
    """What `ok` rests on includes the judged scores."""
    keys = [field, *(measure.key for measure in run.scores if field == "ok")]
    columns = frozenset(name for key in keys for name in run.columns.names_of(key))
    by_tool = run.table.fields.get("ok")
    return FieldSource(columns, ALL_CHECKS in columns or (by_tool is not None and by_tool.column in columns))


def grading_problems(index: Index, base: Run, candidate: Run, *, leak_rule_on: bool) -> Iterator[Problem]:
    if not (base.table.grading and candidate.table.grading):
        return
    ok, leak = reading(base, "ok"), reading(base, "leak")
    leaks = np.full(len(candidate), BLANK) if candidate.leak is None else candidate.leak
    unscored, passed = (
        candidate.unscored,
        np.ones(len(candidate), bool) if candidate.ok is None or candidate.scores else candidate.ok == YES,
    )

    def is_lenient(check: Check, row: int) -> bool:
        """Whether the candidate can have gained by not running this check."""
        if check.name == WHOLE_TEST or unscored[row]:
            return False
        if leak.rests_on(check) and leaks[row] == NO:
            return True
        # The leak rule has its own account of the questions that have no leak result.
        left_to_leak_rule = leak_rule_on and leak.rests_on(check)
        return ok.rests_on(check) and bool(passed[row]) and not left_to_leak_rule

    dropped, changed = _Finding(), defaultdict[str, _Finding](_Finding)
    for question, row, before, after in _differing_rows(index, base, candidate):
        for check in before:
            if not (ok.rests_on(check) or leak.rests_on(check)):
                continue
            ignored = () if ok.rests_on_verdict(check) or leak.rests_on_verdict(check) else _APPLIED_AFTER_SCORING
            changes, name = _changes(check, before, after, ignored), index.withholding.check_name(check.name)
            if changes is None and is_lenient(check, row):
                is_partly_there = any(other.name == check.name for other in after)
                dropped.add(question, f"part of {name}" if is_partly_there else name)
            for setting, values in (changes or {}).items():
                changed[setting].add(question, name)
                changed[setting].values.add(values)
    message = f"passed without a check that the baseline ran ({dropped.name_checks()})"
    remedy = "Run the same checks on both, or name the one that decides ok under [columns]."
    yield from index.report(dropped.mask(index), "dropped_check", candidate.name, message, remedy)
    if THRESHOLD in changed:
        # It comes and goes with a threshold, and then only says the same again.
        changed.pop(TOTAL_WEIGHT, None)
    for setting, finding in sorted(changed.items()):
        change = f"for {finding.name_checks()}, the {shorten(setting, 50)} changed{_from_to(setting, finding)}"
        message, remedy = f"graded differently from {base.name} ({change})", _REMEDY + _ALSO.get(setting, "")
        yield from index.report(finding.mask(index), "changed_check", candidate.name, message, remedy)


def _differing_rows(index: Index, base: Run, candidate: Run) -> Iterator[tuple[int, int, Grading, Grading]]:
    """Each row of the candidate, with each way in which the baseline graded its question, unless the two agree."""
    in_base, in_candidate = _by_question(index, base), _by_question(index, candidate)
    for row, question in enumerate(index.questions[candidate].tolist()):
        if in_base[question] != in_candidate[question]:
            yield from ((question, row, before, candidate.table.grading[row]) for before in in_base[question])


def _by_question(index: Index, run: Run) -> defaultdict[int, set[Grading]]:
    found = defaultdict(set)
    for question, grading in zip(index.questions[run].tolist(), run.table.grading, strict=True):
        found[question].add(grading)
    return found


def _changes(
    check: Check, before: Grading, after: Grading, ignored: Sequence[str]
) -> dict[str, tuple[object, object]] | None:
    """How its nearest counterpart in the candidate differs, by setting. None if it has no counterpart."""
    namesakes = [other for other in after if other.name == check.name]
    if namesakes and (check.settings is None or any(other.settings is None for other in namesakes)):
        return {}
    old, nearest = dict(check.settings or ()), None
    for other in namesakes:
        new = dict(other.settings or ())
        changes = {name: (old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)}
        changes = {name: values for name, values in changes.items() if name not in ignored}
        # One that the baseline has too is another check under the same name, and not this one changed.
        if (not changes or other not in before) and (nearest is None or len(changes) < len(nearest)):
            nearest = changes
    return nearest


def _from_to(setting: str, finding: _Finding) -> str:
    (old, new), *others = finding.values
    if others or setting not in _SAFE_TO_SHOW or not all(isinstance(value, int | float | None) for value in (old, new)):
        return ""
    unset = 1 if setting == WEIGHT else "none"
    return f" from {unset if old is None else old} to {unset if new is None else new}"
