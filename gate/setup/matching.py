"""Which columns say that two rows are the same question, going by their values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from gate.base import name_hints, names
from gate.base.column_spec import ColumnSpec
from gate.pairing.id_codes import encode
from gate.pairing.inventory import Role
from gate.runs.cells import Codes
from gate.runs.contents import Kind
from gate.runs.run import Run
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

_LEAST_SHARED = 0.8
_OF_ONE_RUN = re.compile("trace|run|span|request|session|experiment")

Questions = Mapping[Run, Codes]


@dataclass(frozen=True, eq=False)
class Match:
    questions: Questions | None = None
    """Each row's question. None where that is unknown."""
    uses: dict[str, Use] = field(default_factory=dict)
    by_row: bool = False


def match_questions(survey: Survey) -> Match:
    both = {name: own for name, own in survey.columns.items() if len(own.profile.columns) == 2}
    read = {own.use.role: own for own in both.values()}
    rows = {run: np.arange(len(run), dtype=np.int32) for run in survey.runs}
    in_order = rows if len(set(map(len, survey.runs))) == 1 else None
    if "id" in survey.files.policy.columns:
        is_by_row = survey.files.policy.columns["id"] == (ColumnSpec(None),)
        return Match(in_order if is_by_row else _questions(read["id"]) if "id" in read else None, by_row=is_by_row)
    identities = list(_identities(both, survey.is_one_run))
    # Text is the identity only where no id is read.
    found = list(_matches([own for own in identities if own[1] == "id" or "id" not in read], identities, both))
    if found:
        return max(found, key=lambda item: item[0])[1]
    if "id" in read:
        return Match(_questions(read["id"]))
    for name, role in identities:
        # Trials and several runs in one file repeat every question, and must not pair by row.
        is_mostly_distinct = len(both[name].texts[0].unique()) > len(survey.runs[0]) * 0.6
        if role == "question" and is_mostly_distinct and _agrees(both[name], in_order):
            return Match(in_order, {name: Use(role, why="both runs list the same questions in one order")}, by_row=True)
    return Match(_questions(read["question"]) if "question" in read else None)


def _matches(
    tried: list[tuple[str, str]], identities: list[tuple[str, str]], both: dict[str, Surveyed]
) -> Iterator[tuple[float, Match]]:
    """Each with the share of questions that both runs then have. It stops at one that none could better."""
    numbering = [own for own in both.values() if own.use.role == "trial"]
    trials: list[Surveyed | None] = [*numbering] or [None, *filter(_may_number_trials, both.values())]
    texts = [both[name] for name, role in identities if role == "question"]
    for name, role in tried:
        for trial in (own for own in trials if _names_each_row(both[name], own)):
            questions = _questions(both[name])
            if (shared := _share_in_both(questions)) < _LEAST_SHARED or _is_contradicted(questions, texts):
                break
            uses = {name: Use(role, why="each value names one question, in both runs")}
            uses |= {trial.name: Use("trial", why="it numbers the attempts at a question")} if trial else {}
            yield shared, Match(questions, {key: use for key, use in uses.items() if use != both[key].use})
            if shared == 1 or both[name].use.role == "id":
                return
            break


def _identities(both: dict[str, Surveyed], is_one_run: bool) -> Iterator[tuple[str, str]]:
    """Columns that may name the question, each with its field, the likeliest first."""
    unread = {name: own for name, own in both.items() if own.entry and own.role not in (Role.TOOL, Role.IGNORED)}
    free = {name: own for name, own in unread.items() if own.profile.kind not in (Kind.EMPTY, Kind.YES_NO)}
    for role in ("id", "question"):
        yield from ((name, role) for name, own in both.items() if own.use.role == role)
        for name, own in sorted(free.items(), key=lambda item: item[0].count(".")):
            is_named_so = name_hints.suggests_field(name, role) or (role == "id" and name.strip() == "#")
            is_a_measure = name_hints.suggests_a_score(name) or own.profile.is_price
            # With one run, nothing would show that an id is new in each.
            is_named_so = is_named_so and not (is_one_run and role == "id" and _OF_ONE_RUN.search(names.words(name)))
            if is_named_so and not is_a_measure and (role == "id" or own.profile.kind != Kind.NUMBER):
                yield name, "question" if role == "id" and own.holds_text and not own.labels else role
    for name, own in free.items() if not is_one_run else ():
        if own.holds_text:
            yield name, "id" if own.labels else "question"


def _may_number_trials(column: Surveyed) -> bool:
    return column.entry is not None and name_hints.suggests_field(column.name, "trial")


def _questions(column: Surveyed) -> Questions:
    """A question is numbered by its first row in the baseline. Those that it lacks share the next number."""
    known = column.texts[0].combine_chunks()
    codes = (pc.index_in(own, known).fill_null(len(known)).to_numpy() for own in column.texts)
    return dict(zip(column.profile.columns, codes, strict=True))


def _share_in_both(questions: Questions) -> float:
    before, after = questions.values()
    return float((after < len(before)).sum() / len(after))


def _names_each_row(column: Surveyed, trial: Surveyed | None) -> bool:
    for side, text in enumerate(column.texts):
        key = pc.binary_join_element_wise(text, trial.texts[side], "\0") if trial else text
        if text.null_count or len(encode(key)[0]) < len(key):
            return False
    return True


def _agrees(column: Surveyed, questions: Questions | None) -> bool:
    return replace(column.profile, questions=questions).is_same


def _is_contradicted(questions: Questions, texts: list[Surveyed]) -> bool:
    """As a row's number is, where the same questions come in another order."""
    differing = (own for own in texts if not _agrees(own, questions) and _names_each_row(own, None))
    return any(_share_in_both(_questions(own)) == 1 for own in differing)
