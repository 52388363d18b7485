"""Which rows, or which headings, are the baseline and which the candidate."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from gate.base import name_hints, names
from gate.base.cell_words import TIE_WORDS
from gate.judge.decision import Decision
from gate.judge.engine import decide
from gate.policy.model import Policy
from gate.readers.inputs import Input
from gate.readers.table import Table
from gate.runs import split
from gate.runs.columns import every_column, find_columns
from gate.runs.flags import is_yes_no
from gate.runs.selection import with_part_names
from gate.runs.winners import sides_among, twins, winner_spec

HEADINGS = "(the column headings)"
"""Stands for runs side by side in one sheet, as in "old score" and "new score". There, "old" and "new" are the
*marks*, and "score" is the *stem* that the two headings share."""

_MOST_WORDS_IN_A_MARK = 3


@dataclass(frozen=True)
class Layout:
    by: str
    """A column that tells the runs' rows apart or names each question's winner, or HEADINGS."""
    base: str | None = None
    candidate: str | None = None

    @property
    def is_settled(self) -> bool:
        return bool(self.base and self.candidate)


@dataclass(frozen=True, eq=False)
class Files:
    """What a setup starts from."""

    base: Input
    candidate: Input | None
    policy: Policy
    questions: Input | None = None
    policy_is_given: bool = False
    """A policy that was given is someone's decision, so no proposal loosens or widens it."""

    def decide(self, policy: Policy) -> Decision:
        return decide(self.base, self.candidate, policy, self.questions)

    @cached_property
    def decision(self) -> Decision:
        return self.decide(self.policy)

    @property
    def is_one_run(self) -> bool:
        """As far as the gate can tell by itself."""
        return any(problem.kind == "one_run" for problem in self.decision.problems)

    @cached_property
    def ways_to_split(self) -> dict[str, list[str]]:
        """What may tell the runs apart, with its values, the likeliest first. Empty where nothing needs to."""
        withholding = self.decision.withholding
        assert withholding is not None
        files = [with_part_names(file.table) for file in (self.base, self.candidate) if file and file.table]
        ways: dict[str, list[str]] = {}
        if any(problem.field == "where" for problem in self.decision.problems):
            for tables in files:
                ways |= split.run_columns(tables, withholding)
        headings = [set(withholding.column_names(tables[0])) for tables in files]
        if self.is_one_run and (marks := _marks(headings[0])):
            ways[HEADINGS] = marks
        if len(headings) == 2 and (marks := _marks_of_two_files(*headings)):
            ways[HEADINGS] = marks
        # "old answer" and "new answer" grade nothing, so beside those alone a winner is the likelier way.
        has_grades = any(map(_is_named_like_a_grade, set().union(*headings) - self.winners.keys()))
        return ways | self.winners if has_grades else self.winners | ways

    @cached_property
    def winners(self) -> dict[str, list[str]]:
        """In what seems to be one run with no results, the columns that may name a winner, each with its sides."""
        table, withholding = self.base.table, self.decision.withholding
        if not (self.is_one_run and table and withholding):
            return {}
        if "ok" in find_columns(table, self.policy.columns, self.policy.ignore).found:
            return {}
        return {
            withholding.column_name(table, column): sides
            for column in every_column(table)
            if (sides := sides_among(withholding.labels(table, column, len(TIE_WORDS) + 3), column.name))
            and not is_yes_no(column.values)
        }

    @cached_property
    def marked_by_winners(self) -> set[str]:
        """The columns that will be each side's own, once the winner is settled."""
        headings = self.base.table.data.column_names if self.base.table else []
        contests = (winner_spec(name, *sides) for name, sides in self.winners.items() if len(sides) == 2)
        return {heading for winner in contests for pair in twins(headings, winner).values() for heading in pair}

    @property
    def likely_layout(self) -> Layout | None:
        """Only words such as "old" and "new" settle it. The rows' order or a version's number is no sign."""
        for by, values in self.ways_to_split.items():
            if by == HEADINGS and self.candidate:
                return Layout(by, *values)
            sides = [name_hints.side_of(value) for value in values]
            if len(values) == 2 and not self.candidate and sides[0] != sides[1]:
                is_in_order = sides[0] == "base" or sides[1] == "candidate"
                return Layout(by, *(values if is_in_order else values[::-1]))
            if by != HEADINGS:
                return Layout(by)
        return None

    def with_rows_of(self, layout: Layout | None) -> "Files":
        if layout is None or layout.by == HEADINGS:
            return self
        if layout.by in self.winners:
            winner = winner_spec(layout.by, layout.base or "", layout.candidate or "")
            return replace(self, policy=replace(self.policy, columns={**self.policy.columns, "ok": (winner,)}))
        chosen = zip(names.SIDES, (layout.base, layout.candidate), strict=True)
        where = {side: {**self.policy.where.get(side, {}), layout.by: value or ""} for side, value in chosen}
        return replace(self, policy=replace(self.policy, where={**self.policy.where, **where}))

    def side_by_side(self, layout: Layout) -> tuple["Files", dict[str, tuple[str, str]]]:
        """As two files whose headings are the stems, with each stem's heading in the baseline and the candidate."""
        files = (self.base, self.candidate or self.base)
        tables = [file.table for file in files if file.table]
        marks = (layout.base or "", layout.candidate or "")
        before, after = (
            {stem: name for name in table.data.column_names if (stem := _stem(name, mark))}
            for table, mark in zip(tables, marks, strict=True)
        )
        pairs = {stem: (before[stem], after[stem]) for stem in before if stem in after}
        base, candidate = (
            Input(file.name, None, _under_stems(table, pairs, side))
            for side, (file, table) in enumerate(zip(files, tables, strict=True))
        )
        return replace(self, base=base, candidate=candidate), pairs


def _is_named_like_a_grade(name: str) -> bool:
    return name_hints.suggests_a_score(name) or name_hints.suggests_a_verdict(name)


def _cuts(name: str) -> Iterator[tuple[str, str]]:
    """Each way to take a mark off either end of a heading, with what remains."""
    parts = names.words(name).split("_")
    if len(parts) == 1 and name_hints.side_of(name):
        yield parts[0], "result"
    for size in range(1, min(_MOST_WORDS_IN_A_MARK + 1, len(parts))):
        yield "_".join(parts[:size]), "_".join(parts[size:])
        yield "_".join(parts[-size:]), "_".join(parts[:-size])


def _stem(name: str, mark: str) -> str | None:
    return next((stem for cut, stem in _cuts(name) if cut == mark), None)


def _marks(headings: Iterable[str]) -> list[str]:
    """The words in which the most headings differ from each other, as "old" and "new" do."""
    by_stem: dict[str, set[str]] = {}
    for name in headings:
        for mark, stem in _cuts(name):
            by_stem.setdefault(stem, set()).add(mark)
    shared = Counter(tuple(sorted(marks)) for marks in by_stem.values() if len(marks) > 1)

    def likelihood(marks: tuple[str, ...]) -> tuple[object, ...]:
        says_a_side = len(set(map(name_hints.side_of, marks))) > 1
        return says_a_side, shared[marks], sum(map(len, marks)), marks

    return list(max(shared, key=likelihood, default=()))


def _marks_of_two_files(base: set[str], candidate: set[str]) -> list[str]:
    """The baseline's mark and the candidate's, where one file has "old score" and the other "new score"."""
    marks = _marks(base ^ candidate)
    if len(marks) != 2 or not all(map(name_hints.suggests_one_side, marks)):
        return []
    in_base = [mark for mark in marks if any(_stem(name, mark) for name in base - candidate)]
    return sorted(marks, key=lambda mark: mark not in in_base) if len(in_base) == 1 else []


def _under_stems(table: Table, pairs: Mapping[str, tuple[str, str]], side: int) -> Table:
    """One side's table: its headings are cut down to their stems, and the other side's columns are dropped."""
    ours = {headings[side]: stem for stem, headings in pairs.items()}
    theirs = {headings[1 - side] for headings in pairs.values()}
    kept = {place: ours.get(name, name) for place, name in enumerate(table.data.column_names) if name not in theirs}
    return replace(table, data=table.data.select(list(kept)).rename_columns(list(kept.values())))
