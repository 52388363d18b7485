"""Where each regression's fault lies: with the judge, in retrieval or in generation. It never changes a verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from gate.base import names
from gate.base.worked_out import at_k
from gate.explore.groups import Grouping
from gate.explore.question_list import QuestionList
from gate.explore.same_texts import same_texts
from gate.pairing.table import Counts, MeasurePair, Side
from gate.readers.records import cell_text
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.retrieval import Retrieval, passage_key

JUDGE, RETRIEVAL, GENERATION, UNKNOWN = KINDS = ("judge", "retrieval", "generation", "unknown")
"""Keys of the JSON report and of links. A regression is of the first kind that fits."""

_Passages = frozenset[str] | None
"""What one answer was given. None where that was not recorded."""


@dataclass(frozen=True)
class SameAnswers:
    """The answers that are the same in both runs. A change in their grades is the judge's noise."""

    total: int
    graded_worse: int
    graded_better: int


@dataclass(frozen=True)
class FoundAndPassed:
    """One run's answers to the questions whose relevant ids are known, by whether any of those was retrieved."""

    found_passed: int
    found_failed: int
    missed_passed: int
    missed_failed: int


@dataclass(frozen=True, eq=False)
class Faults:
    """With several trials, a question is seen through the one that best shows its change.

    Only kinds and counts come out of this, so withheld text is read too.
    """

    questions: QuestionList

    @cached_property
    def grouping(self) -> Grouping:
        """A question that did not regress has the code -1."""
        paired = self.questions.paired
        regressed, codes = np.flatnonzero(paired.regressed), np.full(len(paired), -1, np.int32)
        is_measured, lost_relevant = self._by_relevant_ids(regressed)
        is_the_same = self.regraded_worse[regressed]
        # Passages are compared in Python, so only where nothing else settles the kind.
        compared = np.flatnonzero(is_the_same | ~is_measured)
        is_recorded, lost, changed = np.array([is_measured, lost_relevant, np.zeros(len(regressed), bool)])
        recorded, lost_a_passage, changed[compared] = self._by_passages(regressed[compared])
        is_recorded[compared] |= recorded
        lost[compared] |= lost_a_passage & ~is_measured[compared]
        lost[~lost] = self._lost_the_expected_answer(regressed[~lost])
        # Where no grade fell, the question regressed by a measure of retrieval alone, such as a lower rank.
        fits = [is_the_same & ~changed, lost | ~self._graded_worse[regressed], is_recorded]
        codes[regressed] = np.select(fits, range(len(fits)), KINDS.index(UNKNOWN))
        return Grouping(codes, list(KINDS))

    @property
    def ids(self) -> dict[str, list[str]]:
        return {kind: self.questions.paired.sorted_ids(self.grouping.codes == code) for code, kind in enumerate(KINDS)}

    def kind_of(self, question: int) -> str | None:
        return KINDS[code] if (code := self.grouping.codes[question]) >= 0 else None

    @cached_property
    def regraded_worse(self) -> Mask:
        """The regressions whose answer is the very same."""
        return self._graded_worse & self.questions.paired.regressed & self._has_the_same_answer

    @cached_property
    def same_answers(self) -> SameAnswers | None:
        """None where the runs record no answers, or grade none."""
        paired = self.questions.paired
        has_answers = all(side.run and "answer" in side.run.columns.found for side in paired.sides)
        if not has_answers or not (self._has_results or self._grades):
            return None
        same = self._has_the_same_answer
        rose = (pair.measure.worsening(pair.change) < 0 for pair in self._grades)
        better = reduce(np.logical_or, rose, (paired.gain > 0) & self._has_results) & ~self._graded_worse
        return SameAnswers(*(int(chosen.sum()) for chosen in (same, same & self._graded_worse, same & better)))

    @cached_property
    def found_and_passed(self) -> tuple[FoundAndPassed, FoundAndPassed] | None:
        """For the baseline and the candidate. None unless both have results, and relevant ids to find."""
        base, candidate = map(_found_and_passed, self.questions.paired.sides)
        return (base, candidate) if base and candidate and self._has_results else None

    @property
    def _has_results(self) -> bool:
        """Whether a judge said pass or fail, and not only a pass mark on a measure of retrieval."""
        paired = self.questions.paired
        run = paired.candidate.run
        return paired.has_pass_rates and (run is None or "ok" in run.columns.found or bool(self._grades))

    @property
    def _grades(self) -> list[MeasurePair]:
        """The judged scores that a judge gave."""
        scores = (pair for measure, pair in self.questions.paired.measures.items() if measure.table == "scores")
        return [pair for pair in scores if not (pair.base.written.is_worked_out or at_k(pair.measure.name))]

    @cached_property
    def _graded_worse(self) -> Mask:
        fell = (pair.worse | pair.slipped for pair in self._grades)
        return reduce(np.logical_or, fell, (self.questions.paired.gain < 0) & self._has_results)

    def _rows(self, side: Side, questions: Counts) -> Counts:
        return side.rows_of(self.questions.telling_trial(side)[questions])

    @cached_property
    def _has_the_same_answer(self) -> Mask:
        paired, by_side = self.questions.paired, []
        for side in paired.sides:
            if not (column := side.run and side.run.columns.one("answer")):
                return np.zeros(len(paired), bool)
            by_side.append((column.values, self._rows(side, np.arange(len(paired)))))
        return same_texts(*by_side)

    def _by_relevant_ids(self, questions: Counts) -> tuple[Mask, Mask]:
        """Whether both runs can be held against relevant ids, and whether the candidate has fewer of those."""
        base, candidate = self.questions.paired.sides
        before, after = _measured(base), _measured(candidate)
        if not (before and after):
            return np.zeros(len(questions), bool), np.zeros(len(questions), bool)
        old, new = self._rows(base, questions), self._rows(candidate, questions)
        is_measured = before.is_measured[old] & after.is_measured[new]
        return is_measured, is_measured & (after.found()[new] < before.found()[old])

    def _lost_the_expected_answer(self, questions: Counts) -> Mask:
        """Only the baseline's passages hold it word for word. A document's id cannot show that a chunk was cut."""
        base, candidate = self.questions.paired.sides
        lost = np.zeros(len(questions), bool)
        if self.questions.has_evidence:
            expected = np.array(self.questions.about("expected", questions, revealed=True), object)
            known = np.flatnonzero(expected != "")
            given = (
                self.questions.texts(side, "evidence", questions[known], revealed=True) for side in (base, candidate)
            )
            lost[known] = [
                bool(after) and _holds(before, words) and not _holds(after, words)
                for words, before, after in zip(expected[known], *given, strict=True)
            ]
        return lost

    def _by_passages(self, questions: Counts) -> tuple[Mask, Mask, Mask]:
        """Whether the candidate recorded any, whether it lost one, and whether they differ at all."""
        recorded, lost, changed = np.zeros((3, len(questions)), bool)
        for source in (self._evidence, self._retrieved):
            pairs = zip(*(source(side, questions) for side in self.questions.paired.sides), strict=False)
            for place, (before, after) in enumerate(pairs):
                recorded[place] |= after is not None
                if before is not None and after is not None:
                    lost[place] |= not before <= after
                    changed[place] |= before != after
        return recorded, lost, changed

    def _evidence(self, side: Side, questions: Counts) -> Iterator[_Passages]:
        if self.questions.has_evidence:
            yield from map(_passage_keys, self.questions.texts(side, "evidence", questions, revealed=True))

    def _retrieved(self, side: Side, questions: Counts) -> Iterator[_Passages]:
        if side.run and (retrieval := side.run.retrieval):
            rows = self._rows(side, questions)
            for ids, is_a_gap in zip(retrieval.retrieved.of_rows(rows), retrieval.gaps[rows].tolist(), strict=True):
                yield None if is_a_gap else frozenset(filter(None, ids))


def passages(evidence: str) -> dict[str, str]:
    """A list's items, or a text's paragraphs, each as it reads, by what tells it apart from others."""
    return {key: passage_text(part) for key, part in _by_key(evidence).items()}


def _by_key(evidence: str) -> dict[str, object]:
    return {key: part for part in _parts(evidence) if (key := " ".join(passage_key(part).split()))}


def _parts(evidence: str) -> Sequence[object]:
    items = cells.as_list(evidence)
    return re.split(r"\n\s*\n", evidence) if items is None else items


def passage_text(passage: object) -> str:
    """Of an object, its longest text: the rest is ids and scores."""
    if isinstance(passage, dict):
        passage = max((value for value in passage.values() if isinstance(value, str)), key=len, default=passage)
    return " ".join((cell_text(passage) or "").split())


def counts(grouping: Grouping) -> dict[str, int]:
    """How many questions are of each kind that occurs, the commonest first."""
    sizes = np.bincount(grouping.codes[grouping.codes >= 0], minlength=len(grouping.names))
    return {grouping.names[code]: int(sizes[code]) for code in np.argsort(-sizes, kind="stable") if sizes[code]}


def _holds(evidence: str, words: str) -> bool:
    """As whole words, so that "no" is not found in "note". Chinese has no spaces to go by."""
    wanted, text = names.fold(words), names.fold(" ".join(map(passage_text, _parts(evidence))))
    return wanted in text and bool(re.search(rf"(?<![a-z\d]){re.escape(wanted)}(?![a-z\d])", text))


def _passage_keys(evidence: str) -> _Passages:
    return frozenset(_by_key(evidence)) if evidence else None


def _measured(side: Side) -> Retrieval | None:
    retrieval = side.run.retrieval if side.run else None
    return retrieval if retrieval and retrieval.relevant else None


def _found_and_passed(side: Side) -> FoundAndPassed | None:
    if (retrieval := _measured(side)) is None:
        return None
    rows = side.rows_of(np.arange(len(side)))
    found, passed = (values[retrieval.is_measured[rows]] for values in (retrieval.found()[rows] > 0, side.ok))
    return FoundAndPassed(*np.bincount(2 * ~found + ~passed, minlength=4).tolist()) if len(found) else None
