"""Which columns say that two rows are the same question, going by their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.base.column_spec import ColumnSpec
from gate.pairing.id_codes import encode
from gate.pairing.inventory import Role
from gate.runs import cells
from gate.setup.survey import Profile, Survey
from gate.setup.uses import Use

_MOST_COMPARED = 5_000
_LEAST_SHARED = 0.8
_OF_ONE_RUN = re.compile("trace|run|span|request|session|experiment")


@dataclass(frozen=True, eq=False)
class Match:
    rows: pa.Array | None = None
    """For each row of the candidate, one of the baseline's with the same question. None where that is unknown."""
    uses: dict[str, Use] = field(default_factory=dict)
    by_row: bool = False
    _agreed: dict[Profile, bool] = field(default_factory=dict, init=False, repr=False)

    def agrees(self, profile: Profile) -> bool:
        """Whether both runs hold the same for each question. The gate itself checks every row."""
        if profile not in self._agreed:
            self._agreed[profile] = self._compare(profile)
        return self._agreed[profile]

    def _compare(self, profile: Profile) -> bool:
        if self.rows is None or len(profile.sides) < 2:
            return False
        paired = np.flatnonzero(cells.mask(self.rows.is_valid()))
        some = paired[:: len(paired) // _MOST_COMPARED + 1]
        before, after = (column.values for column in profile.sides.values())
        return bool(cells.text(before.take(self.rows.take(some))).equals(cells.text(after.take(some))))


def match_questions(survey: Survey) -> Match:
    both = {name: own for name, own in survey.profiles.items() if len(own.sides) == 2}
    read = {own.use.role: own for own in both.values()}
    in_order = pa.arange(0, len(survey.runs[1])) if len(set(map(len, survey.runs))) == 1 else None
    if "id" in survey.files.policy.columns:
        is_by_row = survey.files.policy.columns["id"] == (ColumnSpec(None),)
        return Match(in_order if is_by_row else _rows(read["id"]) if "id" in read else None, by_row=is_by_row)
    trials = [read["trial"]] if "trial" in read else [None, *filter(_may_number_trials, both.values())]
    identities = list(_identities(both, survey.is_one_run))
    for name, role in identities:
        for trial in trials:
            if (match := _match_by(both[name], trial)) and not _is_contradicted(match, identities, both):
                uses = {name: Use(role, why="each value names one question, in both runs")}
                uses |= {trial.name: Use("trial", why="it numbers the attempts at a question")} if trial else {}
                # Text is the identity only where no id is read.
                if role == "id" or "id" not in read:
                    return Match(match.rows, {key: use for key, use in uses.items() if use != both[key].use})
    if "id" in read:
        return Match(_rows(read["id"]))
    for name, role in identities:
        # Trials and several runs in one file repeat every question, and must not pair by row.
        is_mostly_distinct = len(both[name].texts[0].unique()) > len(survey.runs[0]) * 0.6
        if role == "question" and is_mostly_distinct and Match(in_order).agrees(both[name]):
            return Match(in_order, {name: Use(role, why="both runs list the same questions in one order")}, by_row=True)
    return Match(_rows(read["question"]) if "question" in read else None)


def _identities(both: dict[str, Profile], is_one_run: bool) -> Iterator[tuple[str, str]]:
    """Columns that may name the question, each with its field, the likeliest first."""
    unread = {name: own for name, own in both.items() if own.entry and own.role not in (Role.TOOL, Role.IGNORED)}
    free = {name: own for name, own in unread.items() if own.kind in ("numbers", "labels", "text")}
    for role in ("id", "question"):
        yield from ((name, role) for name, own in both.items() if own.use.role == role)
        for name, own in sorted(free.items(), key=lambda item: item[0].count(".")):
            is_named_so = name_hints.suggests_field(name, role) or (role == "id" and name.strip() == "#")
            is_a_measure = name_hints.suggests_a_score(name) or name_hints.suggests_a_cost(name) or names.unit_of(name)
            # With one run, nothing would show that an id is new in each.
            is_named_so = is_named_so and not (is_one_run and role == "id" and _OF_ONE_RUN.search(names.words(name)))
            if is_named_so and not is_a_measure and (role == "id" or own.kind != "numbers"):
                yield name, "question" if role == "id" and own.kind == "text" and not own.labels else role
    for name, own in free.items() if not is_one_run else ():
        if own.kind == "text" and not name_hints.suggests_prose(name):
            yield name, "id" if own.labels else "question"


def _may_number_trials(profile: Profile) -> bool:
    return profile.entry is not None and name_hints.suggests_field(profile.name, "trial")


def _rows(profile: Profile) -> pa.Array:
    before, after = profile.texts
    return pc.index_in(after, before.combine_chunks()).combine_chunks()


def _match_by(profile: Profile, trial: Profile | None) -> Match | None:
    """None unless each value names one row, and most are in both runs."""
    for side, text in enumerate(profile.texts):
        key = pc.binary_join_element_wise(text, trial.texts[side], "\0") if trial else text
        if text.null_count or len(encode(key)[0]) < len(key):
            return None
    rows = _rows(profile)
    return Match(rows) if rows.null_count <= len(rows) * (1 - _LEAST_SHARED) else None


def _is_contradicted(match: Match, identities: list[tuple[str, str]], both: dict[str, Profile]) -> bool:
    """As a row's number is, where the same questions come in another order."""
    texts = (both[name] for name, role in identities if role == "question")
    return any(not match.agrees(own) and _match_by(own, None) and not _rows(own).null_count for own in texts)
