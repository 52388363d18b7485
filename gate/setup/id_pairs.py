"""Which column lists what was retrieved, and which says what is relevant, going by their values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.pairing.inventory import Role
from gate.runs import cells
from gate.runs.columns import lookup
from gate.runs.contents import MOST_LABELS, Kind
from gate.runs.id_lists import Rows
from gate.runs.run import Run
from gate.setup.id_samples import Ids, ids_in, occur_in, spread_over
from gate.setup.survey import Survey, Surveyed, Use, again_as

_MOST_WORDS_IN_AN_ID = 8

_Sample = Mapping[Run, Rows]
"""The rows of the same few questions in each file."""


@dataclass(frozen=True)
class IdPair:
    """Two of the survey's columns."""

    retrieved: str
    key: str | None
    relevant: str

    def uses(self, survey: Survey) -> dict[str, Use]:
        """Without a column that is read so already."""
        entry = {"key": self.key} if self.key else {}
        uses = {
            self.retrieved: Use("retrieved", entry, "its lists hold the relevant ids"),
            self.relevant: Use("relevant", why="its ids turn up in what was retrieved for the same question"),
        }
        return {name: use for name, use in uses.items() if survey.columns[name].use.role != use.role}


def likely_pairs(survey: Survey, uses: Mapping[str, Use]) -> list[IdPair]:
    """Several where the values leave a doubt, as between the lists before and after a reranker."""
    ranked = [column for column in _free_for("retrieved", survey, uses) if column.is_in_both and column.holds_lists]
    if not ranked or not (sample := _sample(survey, uses)):
        return []
    wanted = {column.name: ids for column in _free_for("relevant", survey, uses) if (ids := _wanted(column, sample))}
    by_ids: dict[object, IdPair] = {}
    for column in sorted(ranked, key=lambda column: not _is_known_as("retrieved", column)):
        for key, lists in _readings(column, sample):
            for name, ids in wanted.items():
                if _fit(column, lists, survey.columns[name], ids):
                    # The same ids in two columns, or under two keys, are no rivals.
                    by_ids.setdefault((*map(tuple, lists), tuple(ids)), IdPair(column.name, key, name))
    known = {pair: _known(survey.columns[pair.retrieved], survey.columns[pair.relevant]) for pair in by_ids.values()}
    return [pair for pair in known if known[pair] == max(known.values())]


def _free_for(field: str, survey: Survey, uses: Mapping[str, Use]) -> list[Surveyed]:
    if read := survey.read_as(field):
        return [survey.columns[name] for name in read]
    shown = (survey.columns[name] for name, use in uses.items() if use.role == Role.SHOWN)
    return [
        column
        for column in shown
        if column.only_as in (None, field)
        and again_as(column.name, field) not in survey.columns
        and not (column.entry and column.entry.is_open)
    ]


def _is_known_as(field: str, column: Surveyed) -> bool:
    return field in (column.use.role, names.field_of(column.name))


def _known(retrieved: Surveyed, relevant: Surveyed) -> int:
    """How many of the two have their role by name, or by the policy."""
    return _is_known_as("retrieved", retrieved) + _is_known_as("relevant", relevant)


def _readings(column: Surveyed, sample: _Sample) -> Iterator[tuple[str | None, list[Ids]]]:
    """Each key that it could be read by, with the ids in the baseline and in the candidate."""
    for key in column.readings:
        yield key, [ids_in(side.values, sample[run], key) for run, side in column.profile.columns.items()]


def _wanted(column: Surveyed, sample: _Sample) -> Ids | None:
    """None unless it holds ids, and describes the question: the same in both runs, or in the question set."""
    sides = column.profile.columns
    is_in_the_set = all(run.table.side == "questions" for run in sides)
    if not sides or not sides.keys() <= sample.keys() or not (column.is_in_both or is_in_the_set):
        return None
    if column.profile.kind == Kind.YES_NO or name_hints.suggests_field(column.name, "group"):
        return None
    ids, *others = (ids_in(side.values, sample[run], graded=True) for run, side in sides.items())
    are_short = all(len(name.split()) <= _MOST_WORDS_IN_AN_ID for name in frozenset().union(*ids))
    return ids if are_short and all(other == ids for other in others) else None


def _fit(retrieved: Surveyed, lists: list[Ids], relevant: Surveyed, wanted: Ids) -> bool:
    before, after = lists
    if not (occur_in(wanted, before) or occur_in(wanted, after)):
        return False
    # Lists that neither change nor ever miss are no search: they are a copy, or the choices that hold the answer.
    if before == after and all(ids <= listed for ids, listed in zip(wanted, before, strict=True)):
        return False
    return _known(retrieved, relevant) > 0 or _look_like_a_search(retrieved, lists, relevant, wanted)


def _look_like_a_search(retrieved: Surveyed, lists: list[Ids], relevant: Surveyed, wanted: Ids) -> bool:
    before, after = lists
    # The evidence may be the passages' own text, which matches nothing once they are cut another way.
    if retrieved.only_as and not retrieved.keys and any(" " in name for ids in before for name in ids):
        return False
    # A search that did not change is the same in both runs too, but it lists more than is cited or relevant.
    if relevant.is_in_both and relevant.holds_lists and sum(map(len, wanted)) >= sum(map(len, before)):
        return False
    # A few labels that turn up among a question's tags are its topic, and not its passages.
    distinct = len(frozenset().union(*wanted))
    return distinct * 2 > sum(map(bool, wanted)) + 2 or (before != after and distinct > MOST_LABELS)


def _sample(survey: Survey, uses: Mapping[str, Use]) -> _Sample:
    """Empty where the runs cannot be paired."""
    questions = next(iter(survey.columns.values())).profile.questions
    if questions is None:
        return {}
    (base, before), (candidate, after) = questions.items()
    _, in_base, in_candidate = np.intersect1d(before, after, return_indices=True)
    rows = {base: in_base.astype(np.int64), candidate: in_candidate.astype(np.int64)} | _in_the_set(
        survey, uses, in_base
    )
    in_all = np.flatnonzero(np.logical_and.reduce([places >= 0 for places in rows.values()]))
    chosen = spread_over(in_all)
    return {run: places[chosen] for run, places in rows.items()} if len(chosen) else {}


def _in_the_set(survey: Survey, uses: Mapping[str, Use], rows: Rows) -> dict[Run, Rows]:
    """For these rows of the baseline, the question set's, or -1. Empty where it cannot be matched."""
    if (listed := survey.decision.run("questions")) is None:
        return {}
    for field in ("id", "question"):
        for column in (survey.columns[name] for name, use in uses.items() if use.role == field):
            namesakes = [cells.text(values) for _, values in lookup(listed.table.data, column.name)]
            theirs = namesakes[0] if namesakes else listed.text(field)
            if theirs is not None and column.is_in_both:
                places = pc.index_in(column.texts[0].take(rows), theirs.combine_chunks())
                return {listed: places.fill_null(-1).to_numpy().astype(np.int64)}
    return {}
