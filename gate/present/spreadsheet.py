"""CSV for Excel: it opens as UTF-8, and no cell is a live formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

import numpy as np

from gate.base.measures import OK
from gate.explore.question_list import QuestionList
from gate.explore.results import Result, Scored
from gate.pairing.table import Counts
from gate.runs.withholding import HIDDEN

_EXCEL_CELL_LENGTH = 32_767
# Excel in some locales splits on semicolons or tabs, and a cell then starts after one of those, or on a new line.
# A bullet on a later line is left alone if nothing in it could call a function or another program.
_BULLET = r"(?<=\n) *[-+] [^(（|!\[\r\n]*(?:[\r\n]|$)"
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))" + f"(?!{_BULLET})" + r"(?=[\s\"]{0,20}[=+\-@＝＋－＠])")
# Excel would rewrite these ids: 007 as 7, 1e3 as 1000, 3-1 as a date, a long number rounded.
_REWRITTEN_ID = re.compile(r"0\d+|\d{12,}|[\d.]+[eE][+-]?\d+|\d+(?:[-/:]\d+)+|\d+\.\d*0")


def to_csv(columns: Mapping[str, Sequence[str | float]]) -> bytes:
    ids = [f"'{name}" if _REWRITTEN_ID.fullmatch(str(name)) else name for name in columns["id"]]
    guarded = [list(map(_guarded, column)) for column in {**columns, "id": ids}.values()]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([list(map(_guarded, columns)), *zip(*guarded, strict=True)])
    return sheet.getvalue().encode("utf-8-sig")


def _guarded(cell: str | float) -> str | float:
    return _FORMULA_START.sub("'", cell)[:_EXCEL_CELL_LENGTH] if isinstance(cell, str) else cell


def questions_csv(questions: QuestionList, chosen: Counts, results: Mapping[str, Result] | None = None) -> bytes:
    texts = {field: questions.about(field, chosen) for field in ("question", "expected")}
    for field in ("answer", "reason"):
        for name, side in zip(("baseline", "candidate"), questions.paired.sides, strict=True):
            texts[f"{name}_{field}"] = questions.texts(side, field, chosen)
    columns: dict[str, Sequence[str | float]] = {**questions.summary(chosen)}
    columns |= {name: column for name, column in texts.items() if any(column)}
    for name, result in (results or {}).items():
        if not (isinstance(result, Scored) and result.measure == OK):
            columns |= dict(zip((f"baseline {name}", f"candidate {name}"), _cells(result, chosen), strict=True))
    return to_csv(columns)


def _cells(result: Result, chosen: Counts) -> list[list[str | float]]:
    if isinstance(result, Scored):
        means = (run.means[chosen] for run in (result.pair.base, result.pair.candidate))
        numbers = (np.where(np.isnan(own), "", own.astype(object)) for own in means)
        return [np.where(result.hidden[chosen], HIDDEN, own).tolist() for own in numbers]
    names = np.array(result.grades.names, object)
    return [names[codes[chosen]].tolist() for codes in (result.grades.base, result.grades.candidate)]
