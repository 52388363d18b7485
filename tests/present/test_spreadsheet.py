import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.present.spreadsheet import to_csv

JOINER = "\N{WORD JOINER}"


def written(column, cell):
    sheet = to_csv({column: [cell]})
    assert sheet.startswith(b"\xef\xbb\xbf")
    (header,), (found,) = csv.reader(io.StringIO(sheet.decode("utf-8-sig"), newline=""))
    assert header == column
    return found


@pytest.mark.parametrize(
    ("cell", "want"),
    [
        *((cell, f"'{cell}") for cell in ("=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "007", "1E5", "3-1", "1.10")),
        *((cell, f"'{cell}") for cell in ("1,000", ".5", "Mar-1", "2026-01-02T10:00:00")),
        ("a;=1+1", "a;'=1+1"),
        *((cell, cell) for cell in ("权限", "q-1", "7", "-5", "1.5", "marketing-1", 'say "a, b"')),
    ],
)
def test_an_id_stays_text(cell, want):
    assert written("id", cell) == want


@pytest.mark.parametrize(
    "marked",
    [
        *("^- one\n- two", "^+ x", "* y", "^=1+1", "^@x", "-5", "^007", "^1/2", "访客\n^- 第一（甲）"),
        *("Steps:\n^- SUM(A1)\n^- cmd|x!A0", "a;^ -5 degrees;^ @bob", "a\r\n- b", "code:\n\t^=1"),
    ],
)
@pytest.mark.parametrize("column", ["candidate_answer", "reason", "group"])
def test_other_text_reads_as_it_was_written(column, marked):
    assert written(column, marked.replace("^", "")) == marked.replace("^", JOINER)


@given(st.text('=@a;,"\t\r\n ', max_size=12), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_it_is_split_on(text, delimiter):
    sheet = to_csv({"id": [text], "answer": [text]}).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(sheet, newline=""), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(("=", "@"))]
