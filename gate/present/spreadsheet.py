"""CSV for Excel: it opens as UTF-8, and no cell is a live formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from gate.explore.question_list import QuestionList
from gate.explore.results import Result, Scored
from gate.pairing.table import Counts
from gate.runs.withholding import HIDDEN

_EXCEL_CELL_LENGTH = 32_767
# Excel in some locales splits on semicolons or tabs, and a cell then starts after one of those, or on a new line.
# A bullet on a later line is left alone if nothing in it could call a function or another program.
_BULLET = r"(?<=\n) *[-+] [^(（|!\[\r\n]*(?:[\r\n]|$)"
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))" + f"(?!{_BULLET})" + r"(?=(?:[^\S\t\r\n]|\"){0,20}[=+\-@＝＋－＠])")
_PLAIN_NEGATIVE = re.compile(r"-[1-9]\d{0,10}(?:\.\d{0,3}[1-9])?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# A spreadsheet would rewrite these: 007 as 7, 1e3 as 1000, 3-1 as a date, a long number rounded.
_REWRITTEN = re.compile(
    r"0\d+|\d{12,}|[\d.]+e[+-]?\d+|\d+(?:[-/:]\d+)+(?:[t ][\d:]+)?|\d+\.(?:\d*0)?|\.\d+|\d{1,3}(?:,\d{3})+"
    rf"|{_MONTH}-\d+|\d+-{_MONTH}",
    re.IGNORECASE,
)
# A spreadsheet shows an apostrophe from a CSV file, so text that people read gets a guard with no width. What is
# matched or typed again must hide nothing, and the reader of reviews takes its apostrophes off.
_KEYS = ("id", "sha256", "trial", "field", "value", "answer_sha256", "rubric_sha256")
_UNSEEN = "\N{WORD JOINER}"


def to_csv(columns: Mapping[str, Sequence[str | float]]) -> bytes:
    guarded = [
        map(lru_cache(typed=True)(partial(_guarded, guard="'" if name in _KEYS else _UNSEEN)), cells)
        for name, cells in columns.items()
    ]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([[_guarded(name, _UNSEEN) for name in columns], *zip(*guarded, strict=True)])
    return sheet.getvalue().encode("utf-8-sig")


def _guarded(cell: str | float, guard: str) -> str | float:
    if not isinstance(cell, str) or _PLAIN_NEGATIVE.fullmatch(cell):
        return cell
    return (guard + cell if _REWRITTEN.fullmatch(cell) else _FORMULA_START.sub(guard, cell))[:_EXCEL_CELL_LENGTH]


def questions_csv(
    questions: QuestionList,
    chosen: Counts,
    results: Mapping[str, Result] | None = None,
    reviews: Mapping[str, str] | None = None,
) -> bytes:
    """As judged. `reviews` says, by id, what a review made of a question."""
    texts = {field: questions.about(field, chosen) for field in ("question", "expected")}
    for field in ("answer", "reason"):
        for name, side in zip(("baseline", "candidate"), questions.paired.sides, strict=True):
            texts[f"{name}_{field}"] = questions.texts(side, field, chosen)
    summary = questions.summary(chosen)
    columns: dict[str, Sequence[str | float]] = {**summary}
    columns |= {"review": [reviews.get(name, "") for name in summary["id"]]} if reviews else {}
    columns |= {name: column for name, column in texts.items() if any(column)}
    for name, result in (results or {}).items():
        if not (isinstance(result, Scored) and result.measure.counts_passes):
            columns |= dict(zip((f"baseline {name}", f"candidate {name}"), _cells(result, chosen), strict=True))
    return to_csv(columns)


def _cells(result: Result, chosen: Counts) -> list[list[str | float]]:
    if isinstance(result, Scored):
        means = (run.means[chosen] for run in (result.pair.base, result.pair.candidate))
        numbers = (np.where(np.isnan(run), "", run.astype(object)) for run in means)
        return [np.where(result.hidden[chosen], HIDDEN, run).tolist() for run in numbers]
    names = np.array(result.grades.names, object)
    return [names[codes[chosen]].tolist() for codes in (result.grades.base, result.grades.candidate)]
