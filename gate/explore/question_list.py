"""All the questions, in the order that a reviewer should read them, and filters over them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
import pyarrow.compute as pc

from gate.base.chunks import take
from gate.base.display import amounts, shorten
from gate.base.names import SIDES
from gate.pairing.table import Counts, Paired, Side
from gate.readers.records import as_strings
from gate.runs import cells
from gate.runs.cells import Mask
from gate.runs.columns import Column
from gate.runs.flags import YES
from gate.runs.withholding import HIDDEN, OPEN_FIELDS


def _steady(paired: Paired) -> Mask:
    return ~paired.regressed & ~paired.fixed


CHANGES: Mapping[str, Callable[[Paired], Mask]] = {
    "regressed": lambda paired: paired.regressed,
    "fixed": lambda paired: paired.fixed,
    "still failing": lambda paired: _steady(paired) & (paired.candidate_passes < paired.trials),
    "still passing": lambda paired: (
        _steady(paired) & (paired.candidate_passes == paired.trials) & paired.has_pass_rates
    ),
    "unchanged": lambda paired: _steady(paired) & (paired.judges_questions and not paired.has_pass_rates),
    "leaked": lambda paired: paired.leaked(paired.base) | paired.leaked(paired.candidate),
    "flaky": lambda paired: (paired.base_passes % paired.trials + paired.candidate_passes % paired.trials) > 0,
}
_READING_ORDER = ("regressed", "still failing", "fixed", "still passing", "unchanged")


@dataclass(frozen=True, eq=False)
class QuestionList:
    paired: Paired

    @cached_property
    def changes(self) -> dict[str, Mask]:
        return {name: select(self.paired) for name, select in CHANGES.items()}

    @cached_property
    def withheld(self) -> Mask:
        """The questions of which no text is shown but the id, the group and the question itself."""
        withholding = self.paired.withholding
        return self.paired.unquoted | (withholding is not None and withholding.all_answers)

    @cached_property
    def has_evidence(self) -> bool:
        """In both runs. One that records none has lost none."""
        columns = (side.run.columns.one("evidence") if side.run else None for side in self.paired.sides)
        return all(column and not cells.is_empty(column.values) for column in columns)

    @cached_property
    def critical(self) -> Mask:
        return np.zeros(len(self.paired), bool) if self.paired.critical is None else self.paired.critical

    @cached_property
    def order(self) -> Counts:
        return self.sorted(np.ones(len(self.paired), bool))

    def sorted(self, questions: Mask) -> Counts:
        """The candidate's leaks, then regressions, each with the critical ones first, and then by id."""
        chosen = np.flatnonzero(questions)
        chosen = chosen[self.paired.id_order(chosen)]
        rank = np.where(self._candidate_leaked, 0, self._change + 1) * 2 + ~self.critical
        return np.asarray(chosen[np.argsort(rank[chosen].astype(np.int8), kind="stable")])

    def search(self, words: str) -> Mask:
        """The questions that have every word, in any order and any field. Words in double quotes stay together."""
        terms = dict.fromkeys(phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', words))
        return reduce(np.logical_and, map(self._containing, terms), np.ones(len(self.paired), bool))

    def are_named_by_text(self, questions: Counts) -> bool:
        """Their ids only repeat the questions, as where the runs have no ids."""
        return bool(self.about("question", questions) == self.paired.ids.take(questions).to_pylist())

    def _containing(self, words: str) -> Mask:
        """Hidden text is not searched, or a search could confirm what it says."""
        found = cells.mask(pc.match_substring(self.paired.ids, words, ignore_case=True)).copy()
        for side in self.paired.sides:
            for field in ("question", "expected", "answer", "reason"):
                if side.run is not None and (column := side.run.columns.one(field)):
                    hits = cells.mask(pc.match_substring(as_strings(column.values), words, ignore_case=True))
                    hits = hits if side.rows is None else hits[side.rows]
                    if field not in OPEN_FIELDS:
                        hits = hits & ~self.withheld[side.question]
                    found[side.question[hits]] = True
        return found

    def summary(self, questions: Counts) -> dict[str, list[str]]:
        """Columns that hold no text from the runs but ids and groups."""
        paired, trials = self.paired, self.paired.trials[questions].tolist()
        leaked = self._candidate_leaked[questions].tolist()
        results = {
            "baseline": list(map(result_word, paired.base_passes[questions].tolist(), trials)),
            "candidate": list(map(result_word, paired.candidate_passes[questions].tolist(), trials)),
        }
        return {
            "id": paired.ids.take(questions).to_pylist(),
            "group": [paired.group_names[code] for code in paired.group[questions].tolist()],
            "critical": ["yes" if marked else "" for marked in self.critical[questions].tolist()],
            "change": [
                "leaked" if leak else (*_READING_ORDER, "")[code]
                for leak, code in zip(leaked, self._change[questions].tolist(), strict=True)
            ],
        } | (results if paired.has_pass_rates else {})

    def worse_scores(self, questions: Counts, *, however_little: bool = False) -> list[str]:
        """For each question, the judged scores by which it regressed."""
        found: list[list[str]] = [[] for _ in questions]
        for measure, pair in self.paired.measures.items():
            if measure.table != "scores" or (measure.tolerance is None and not however_little):
                continue
            for row in np.flatnonzero(
                (pair.worse | pair.slipped if however_little else pair.worse)[questions]
            ).tolist():
                means = [Fraction(f"{run.means[questions[row]]:.12g}") for run in (pair.base, pair.candidate)]
                figures = map(str, means) if all(own.denominator == 1 for own in means) else amounts(measure, *means)
                found[row].append(f"{shorten(measure.name, 30)} {' → '.join(figures)}")
        return [", ".join(scores) for scores in found]

    def texts(self, side: Side, field: str, questions: Counts) -> list[str]:
        """From each question's telling trial."""
        return self.cells(side, field, self.telling_trial(side)[questions])

    def cells(self, side: Side, field: str, trials: Counts, *, revealed: bool = False) -> list[str]:
        """A field of some trials; "" where it is blank or absent. `revealed` is for a reviewer who asked to see it."""
        column = side.run.columns.one(field) if side.run else None
        if column is None:
            return [""] * len(trials)
        return self.cells_of(side, column, trials, revealed=revealed or field in OPEN_FIELDS)

    def cells_of(self, side: Side, column: Column, trials: Counts, *, revealed: bool) -> list[str]:
        values = cells.text(take(column.values, side.rows_of(trials))).to_pylist()
        hidden = (self.withheld[side.question[trials]] & (not revealed)).tolist()
        return [HIDDEN if hide and value else value or "" for value, hide in zip(values, hidden, strict=True)]

    def about(self, field: str, questions: Counts, most: int | None = None, *, revealed: bool = False) -> list[str]:
        """A field of the question itself, from whichever run has it."""
        before, after = (
            self.cells(side, field, self.telling_trial(side)[questions], revealed=revealed)
            for side in self.paired.sides
        )
        values = [first or second for first, second in zip(before, after, strict=True)]
        return values if most is None else [shorten(value, most) for value in values]

    def telling_trial(self, side: Side) -> Counts:
        return self._telling_trials[SIDES.index(side.role)]

    @cached_property
    def _telling_trials(self) -> list[Counts]:
        """For each question, a trial that shows its change: a leak, or the result that it gained or lost."""
        chosen = []
        for side, shows_a_pass in ((self.paired.base, ~self.paired.fixed), (self.paired.candidate, self.paired.fixed)):
            trials = np.zeros(len(self.paired), np.int64)
            telling = side.ok == shows_a_pass[side.question]
            leaked = np.zeros_like(telling) if side.leak is None else side.leak == YES
            for rows in (np.ones_like(telling), telling, leaked):
                last_first = np.flatnonzero(rows)[::-1]
                trials[side.question[last_first]] = last_first
            chosen.append(trials)
        return chosen

    @cached_property
    def _change(self) -> Counts:
        """One past the last where nothing is judged, since "unchanged" would be a claim."""
        kinds = len(_READING_ORDER)
        return np.select([self.changes[name] for name in _READING_ORDER], range(kinds), kinds)

    @cached_property
    def _candidate_leaked(self) -> Mask:
        return self.paired.leaked(self.paired.candidate)


def result_word(passes: int, trials: int) -> str:
    # "2 of 3" and not "2/3", which a spreadsheet reads as a date.
    return f"{passes} of {trials}" if trials > 1 else "pass" if passes else "fail"
