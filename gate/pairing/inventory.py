"""Every column of two runs, with its role. A pass rests on this: a column that needs a role and has none stops it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pyarrow as pa

from gate.base import name_hints, names
from gate.base.cell_words import FAILED_CALL_WORDS, NOTHING_WORDS, PASS_WORDS
from gate.pairing.identity import Index
from gate.pairing.profile import Profile
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.contents import Contents, Kind
from gate.runs.flags import NO, YES, holds_something, read_gist
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run

# A 4xx may be the right answer, as a refused permission is.
_FIRST_SERVER_ERROR = 500


class Role(StrEnum):
    """What a column is for, where that is not one of the fields."""

    SCORE = "scores"
    COST = "costs"
    IGNORED = "ignored"
    SHOWN = "shown"
    CHOOSES_ROWS = "chooses rows"
    TOOL = "the tool's own"
    FACT = "fact"
    TRAIT = "trait"
    REPEATS_OK = "repeats ok"
    MAYBE_LEAK = "may report leaks"
    MAYBE_ERROR = "may report errors"
    MAYBE_RESULT = "may be a result"
    MAYBE_SCORE = "may be the real score"


@dataclass(frozen=True, eq=False)
class InventoryEntry:
    profile: Profile
    role: str
    """A field or a `Role`."""
    field: str | None = None
    """Where the column is read: its field, or the key of its score or cost."""

    @property
    def is_open(self) -> bool:
        """It needs a role from the policy."""
        return self.role in (Role.MAYBE_LEAK, Role.MAYBE_ERROR, Role.MAYBE_RESULT, Role.MAYBE_SCORE)

    @property
    def may_hold_results(self) -> bool:
        """Both runs have it, and it may say how each answer did."""
        unread = (Role.SHOWN, Role.IGNORED, Role.TOOL, Role.TRAIT, Role.MAYBE_RESULT, Role.MAYBE_SCORE)
        is_read = self.role in ("ok", Role.SCORE)
        return len(self.profile.columns) == 2 and (is_read or (self.role in unread and not self.profile.is_fact))


def take_inventory(runs: Sequence[Run], index: Index, plan: ReadingPlan) -> list[InventoryEntry]:
    """`runs` are the baseline and then the candidate, as far as they could be read."""
    by_name: dict[tuple[str, int], dict[Run, Contents]] = {}
    for run in runs:
        seen: dict[str, int] = {}
        # Two columns that the policy names for the two sides are one entry.
        twins = {
            own.name: str(own.spec) for found in run.columns.found.values() for own in found if own.spec.baseline_column
        }
        for contents in run.contents:
            name = contents.column.name
            key = twins.get(name) or names.words(name) or name
            seen[key] = seen.get(key, 0) + 1
            by_name.setdefault((key, seen[key]), {})[run] = contents
    questions = index.questions if len(runs) == 2 and all(run in index.questions for run in runs) else None
    return [entry for sides in by_name.values() for entry in _entries(Profile(sides, questions), runs[-1], plan)]


def failed_calls(profile: Profile) -> dict[Run, Mask]:
    """The rows that have an error and a result. One whose result is blank is unscored, as it should be."""
    found = {run: np.zeros(len(run), bool) for run in profile.columns}
    if name_hints.suggests_an_http_status(profile.name):
        found = {run: own.numbers.numbers >= _FIRST_SERVER_ERROR for run, own in profile.contents.items()}
    elif name_hints.suggests_an_error(profile.name) and not profile.has_fractions:
        found = {
            run: holds_something(own.values, (*NOTHING_WORDS, *PASS_WORDS)) for run, own in profile.columns.items()
        }
    elif profile.kind == Kind.LABEL and (labels := profile.categories):
        has_failed = cells.is_one_of(pa.chunked_array([[*labels.names, None]], pa.string()), FAILED_CALL_WORDS)
        if has_failed.any() and not profile.is_same:
            found = {run: has_failed[codes] for run, codes in zip(profile.columns, labels.codes, strict=True)}
    return {run: rows & ~run.unscored for run, rows in found.items() if rows.any() and (rows & ~run.unscored).any()}


def repeats(values: Mapping[Run, np.ndarray], results: Mapping[Run, np.ndarray | None]) -> bool:
    """Whether these ones and zeros are those results, on every row that has one."""
    return all(own is not None and np.array_equal(values[run][own >= 0], own[own >= 0]) for run, own in results.items())


def _entries(profile: Profile, candidate: Run, plan: ReadingPlan) -> Iterator[InventoryEntry]:
    """Two where only one run reads the column as a field."""
    fields = {run: _field_of(run, column.name) for run, column in profile.columns.items()}
    for field in dict.fromkeys(fields.values()):
        own = Profile({run: own for run, own in profile.contents.items() if fields[run] == field}, profile.questions)
        yield InventoryEntry(own, field.partition(".")[0] if field else _role(own, candidate, plan), field)


def _field_of(run: Run, name: str) -> str | None:
    disputed = (field for field, rivals in run.columns.rivals.items() if name in (own.name for own in rivals))
    return run.columns.in_use.get(name) or next(disputed, None)


def _role(profile: Profile, candidate: Run, plan: ReadingPlan) -> Role:
    columns = profile.columns.items()
    if any(names.is_among(column.name, plan.ignore) for _, column in columns):
        return Role.IGNORED
    if any(column.name in run.selection.chosen_by for run, column in columns):
        return Role.CHOOSES_ROWS
    if profile.run is candidate and profile.name in candidate.unsettled:
        return Role.MAYBE_LEAK
    if all(column.name in run.table.accounted for run, column in columns):
        return Role.TOOL
    if profile.kind == Kind.EMPTY:
        return Role.SHOWN
    if failed_calls(profile):
        return Role.MAYBE_ERROR
    if profile.is_fact:
        return Role.FACT
    if profile.kind in (Kind.YES_NO, Kind.NUMBER, Kind.LABEL) and profile.is_same:
        return Role.TRAIT
    if profile.questions is None:
        return Role.SHOWN
    # The errors of a column that is named so are all on rows that are unscored.
    if profile.holds_verdicts and not name_hints.suggests_an_error(profile.name):
        # Where the only failures are leaks, the column that reports them repeats the result too.
        is_a_repeat = _repeats_ok(profile) and not name_hints.suggests_a_breach(profile.name)
        return Role.REPEATS_OK if is_a_repeat else Role.MAYBE_RESULT
    if name_hints.suggests_a_score(profile.name) and _ok_may_mean_the_call(candidate) and not profile.is_same:
        return Role.MAYBE_SCORE
    return Role.SHOWN


def _ok_may_mean_the_call(candidate: Run) -> bool:
    chosen_by_name = "ok" not in candidate.columns.mapped and "ok" not in candidate.table.fields
    no_score_is_judged = not any(measure.judges_quality for measure in candidate.scores)
    results = candidate.ok_as_judged
    return chosen_by_name and no_score_is_judged and results is not None and bool((results == YES).all())


def _repeats_ok(profile: Profile) -> bool:
    filled = {run: own for run, own in profile.contents.items() if not own.is_empty}
    gists = {run: read_gist(own.column.values) for run, own in filled.items()}
    results = {run: run.ok_as_judged for run in filled}
    # Beside an ok that never varies, any column that never varies would seem to repeat it or its opposite.
    ok_varies = all(any(own is not None and value in own for own in results.values()) for value in (YES, NO))
    says_passed = all(cells.is_one_of(own.sample, PASS_WORDS).all() for own in filled.values())
    is_named_ok = names.field_of(profile.name) == "ok"
    if (ok_varies or says_passed or is_named_ok) and repeats(gists, results):
        return True
    return ok_varies and not is_named_ok and repeats({run: 1 - own for run, own in gists.items()}, results)
