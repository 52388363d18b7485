"""A decision under a reviews file and the log. Pages and commands all take theirs from here, so they agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gate.base.measures import LEAK
from gate.base.problems import UnreadableError
from gate.judge import engine
from gate.judge.decision import Decision
from gate.present.spreadsheet import to_csv
from gate.readers.reviews_file import COLUMNS, Review, Reviews, table_of, unguarded, unreadable
from gate.review import recorded
from gate.review.entry import Entry
from gate.review.log import Log, OnRecord, Seen
from gate.review.log_file import LogError, Row
from gate.review.notes import Secrets, about_leaks
from gate.runs.cells import Mask

FILE_NAME = "reviews.csv"

_THE_LOG = "the decision log"
_SAYING = ("sha256", "id", "trial", "field", "value", "answer_sha256", "rubric_sha256")


@dataclass(frozen=True, eq=False)
class Reviewed:
    as_judged: Decision
    file: Reviews | None
    on_record: OnRecord
    official: Decision
    table: pa.Table
    """The file's reviews and then the log's, with the notes that may be shown."""
    logged: Mapping[int, Row] = field(default_factory=dict)
    """By their place in `table`."""
    entries: Sequence[Entry] = ()
    """The notes and sign-offs for these two runs, under any policy, oldest first."""
    error: str | None = None
    """Why the log cannot be read, if it cannot."""

    @property
    def standing_hold(self) -> Entry | None:
        """The candidate's last sign-off, beside any baseline, if that is a hold."""
        last = [own for own in self.on_record.entries.values() if own.question is None][-1:]
        return last[0] if last and last[0].action == "hold" else None

    def seen(self, question: str | None) -> Seen:
        """What a write on this question, or a sign-off, must say that its author saw."""
        return self.on_record.seen(question)

    @property
    def can_be_downloaded(self) -> bool:
        """A download must not drop what could not be read, or excuse a row that the gate refused."""
        review = self.official.review
        is_refused = review is not None and bool(review.source.problem or review.placed.problems)
        return len(self.table) > 0 and not is_refused

    def csv(self) -> bytes:
        """What CI needs to reach the same verdict, with the reviews that these runs did not use."""
        return _csv(self.table)

    @cached_property
    def statuses(self) -> dict[str, str]:
        """By id, for each question that was reviewed on this candidate, or whose every answer was before."""
        if (review := self.official.review) is None or not len(review.cells):
            return {}
        found, words = review.cells, np.array(["agreed", "corrected", "leak"], object)
        is_leak = found.is_of(LEAK) & (found.value == 1)
        corrected = review.having(found.is_corrected & ~found.is_of(LEAK))
        kinds = words[np.where(review.having(is_leak), 2, corrected)]
        read_here = review.having(found.is_candidate & (review.placed.of_the_candidate[found.review] | is_leak))
        is_done = read_here | (review.was_read & ~self._with_an_unread_answer)
        return dict(zip(review.ids.filter(is_done).to_pylist(), kinds[is_done], strict=True))

    @cached_property
    def judged_before(self) -> frozenset[str]:
        """The questions whose every answer was reviewed, and none in this log's review of this candidate."""
        if (review := self.official.review) is None or not len(review.cells):
            return frozenset()
        digest = self.as_judged.run_hashes["candidate"]
        made_here = [place for place, row in self.logged.items() if row["run_sha256"] == digest]
        left = self._with_an_unread_answer | review.having(np.isin(review.cells.review, made_here))
        return frozenset(review.ids.filter(review.was_read & ~left).to_pylist())

    @cached_property
    def _with_an_unread_answer(self) -> Mask:
        assert self.official.review is not None and self.as_judged.identified is not None
        run, found = self.as_judged.reviewable_runs["candidate"], self.official.review.cells
        is_unread = np.ones(len(run), bool)
        is_unread[found.row[found.is_candidate & ~found.is_of(LEAK)]] = False
        return self.as_judged.identified.index.having(run, is_unread)

    @cached_property
    def leaks(self) -> tuple[Review, ...]:
        """What the reviews say about leaks."""
        return tuple(Review(**own) for own in about_leaks(self.table).select(COLUMNS).to_pylist())

    def with_leaks_only(self) -> Decision:
        """As judged, but with the text of confirmed leaks withheld."""
        return (
            engine.reviewed(self.as_judged, Reviews(FILE_NAME, table=table_of(self.leaks)))
            if self.leaks
            else self.as_judged
        )


def under_review(as_judged: Decision, file: Reviews | None, log: Log | None, last: Reviewed | None = None) -> Reviewed:
    """The log is always read. `last` is returned if nothing has changed, so that nothing is judged again."""
    if last and not (last.as_judged is as_judged and last.file is file and last.error is None):
        last = None
    try:
        on_record = log.on_record(as_judged, last.on_record if last else None) if log else OnRecord()
        if last and last.on_record.version == on_record.version:
            return last
        logged = list(recorded.reviews_in(on_record.corrections, as_judged)) if as_judged.reviewable_runs else []
    except LogError as error:
        # Never a pass, since the log may hold a review that blocks. A leak in the file is still withheld.
        unknown = unreadable(_THE_LOG, UnreadableError("its reviews cannot be read", str(error)))
        unknown = replace(unknown, table=file.table) if file else unknown
        table = Secrets(as_judged, unknown.table).without_notes(unknown.table, len(unknown.table))
        return Reviewed(as_judged, file, OnRecord(), engine.reviewed(as_judged, unknown), table, error=str(error))
    filed = file.table if file else table_of([])
    logged = _not_in(filed, logged)
    table = pa.concat_tables([filed, table_of([review for review, _ in logged])], promote_options="default")
    table = pa.table([own.fill_null("") for own in table.columns], table.column_names)
    secrets = Secrets(
        as_judged, table, [row["question"] for row in on_record.corrections if recorded.confirms_a_leak(row)]
    )
    table = secrets.without_notes(table, len(filed))
    joined = Reviews(FILE_NAME, partial(_csv, table), table, *((file.of_one_run, file.problem) if file else ()))
    source = joined if logged else file
    official = engine.reviewed(as_judged, source) if source else as_judged
    if file is None and not _bears_on_it(official):
        official = as_judged
    entries = secrets.hidden_in([own for own in on_record.entries.values() if own.is_for(as_judged)])
    rows = {len(filed) + place: row for place, (_, row) in enumerate(logged)}
    return Reviewed(as_judged, file, on_record, official, table, rows, entries)


def _bears_on_it(official: Decision) -> bool:
    """Agreement with the baseline's results, left from another comparison, is no review of this one."""
    review = official.review
    if review is None:
        return False
    placed = review.placed
    return bool(
        review.was_read.any()
        or review.corrected
        or placed.problems
        or placed.unproven.any()
        or placed.of_the_candidate.any()
    )


def _not_in(filed: pa.Table, logged: Sequence[tuple[Review, Row]]) -> list[tuple[Review, Row]]:
    """A file that was downloaded holds the log's rows up to then."""
    if not logged or not len(filed):
        return list(logged)
    mine = table_of([review for review, _ in logged])
    alike = filed.filter(pc.is_in(unguarded(filed["id"]), unguarded(mine["id"]).combine_chunks()))
    held, found = Counter(_sayings(alike)), []
    for saying, own in zip(_sayings(mine), logged, strict=True):
        held[saying] -= 1
        if held[saying] < 0:
            found.append(own)
    return found


def _sayings(table: pa.Table) -> list[tuple[str, ...]]:
    return list(zip(*(unguarded(table[name]).to_pylist() for name in _SAYING), strict=True))


def _csv(table: pa.Table) -> bytes:
    has_conditions = pc.any(pc.not_equal(table["only_if_agreed"], "")).as_py()
    return to_csv(table.drop_columns([] if has_conditions else ["only_if_agreed"]).to_pydict())
