"""CSV for Excel: it opens as UTF-8, and no cell is a live formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from gate.explore.question_list import QuestionList
from gate.pairing.table import Counts

_EXCEL_CELL_LENGTH = 32_767
# Excel in some locales splits on semicolons or tabs, and a cell then starts after one of those, or on a new line.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]{0,20}[=+\-@＝＋－＠])")
# Excel would rewrite these ids: 007 as 7, 1e3 as 1000, 3-1 as a date, a long number rounded.
_REWRITTEN_ID = re.compile(r"0\d+|\d{12,}|[\d.]+[eE][+-]?\d+|\d+(?:[-/:]\d+)+|\d+\.\d*0")


def to_csv(columns: Mapping[str, Sequence[str]]) -> bytes:
    ids = [f"'{name}" if _REWRITTEN_ID.fullmatch(name) else name for name in columns["id"]]
    guarded = [
        [_FORMULA_START.sub("'", cell)[:_EXCEL_CELL_LENGTH] for cell in column]
        for column in {**columns, "id": ids}.values()
    ]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([list(columns), *zip(*guarded, strict=True)])
    return sheet.getvalue().encode("utf-8-sig")


def questions_csv(questions: QuestionList, chosen: Counts) -> bytes:
    texts = {field: questions.about(field, chosen) for field in ("question", "expected")}
    for field in ("answer", "reason"):
        for name, side in zip(("baseline", "candidate"), questions.paired.sides, strict=True):
            texts[f"{name}_{field}"] = questions.texts(side, field, chosen)
    return to_csv(questions.summary(chosen) | {name: column for name, column in texts.items() if any(column)})
