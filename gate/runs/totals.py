"""The rows of totals that people add below a table. A question that is merely called "total" is none."""

import re

import numpy as np
import pyarrow as pa

from gate.base.cell_words import NO_VALUE_WORDS, TOTALS_LABEL
from gate.base.name_hints import suggests_a_disclosure, suggests_an_error
from gate.readers.table import Table
from gate.runs import cells
from gate.runs.columns import Column, every_column
from gate.runs.flags import holds_something
from gate.runs.numbers import read_scores

_MOST_ROWS = 6
_FIGURE = re.compile(
    r"[-+$€£¥]?\s*\d[\d.,:\s]*(?:e[-+]?\d+)?(?:(?:/|of)\s*\d+)?\s*(?:%|m?s|[$€£¥]|passed|leaks?)?", re.IGNORECASE
)


def rows_of_totals(table: Table) -> int:
    """How many of the last rows are totals: each has a label such as "Total" or "Average", and then only figures."""
    columns = [own for own in every_column(table) if not table.part or own.name not in table.part.labels]
    rows: list[list[str | None]] = []
    while len(rows) < min(_MOST_ROWS, len(table.data) - 1) and (row := _figures(columns, -1 - len(rows))):
        rows.append(row)
    # The highest of these may still be a question.
    for total in range(len(rows), 0, -1):
        above = [Column(own.name, own.spec, own.values[:-total]) for own in columns]
        if _is_unlike_a_question(rows[total - 1], above, table.comma_locale):
            return 0 if any(_raises_an_alarm(row, above) for row in rows[:total]) else total
    return 0


def _figures(columns: list[Column], position: int) -> list[str | None]:
    """The row with "" for its label and None for its blanks, or nothing if it is not of that form."""
    row: list[str | None] = []
    for column in columns:
        cell = cells.text(column.values.slice(len(column.values) + position, 1))[0].as_py()
        if cell is None or cell.lower() in (*NO_VALUE_WORDS, "all"):
            row.append(None)
        elif "" not in row and TOTALS_LABEL.fullmatch(cell):
            row.append("")
        elif len(cell) < 40 and _FIGURE.fullmatch(cell):
            row.append(cell)
        else:
            return []
    return row if "" in row else []


def _is_unlike_a_question(row: list[str | None], above: list[Column], comma_locale: bool) -> bool:
    """It lacks a text that every question has, has no number for an id, or sums up its columns as no question could."""
    all_sum_up, any_is_new = True, False
    for cell, column in zip(row, above, strict=True):
        if cell is None and not cells.text(column.values).null_count and not cells.is_numeric(column.values):
            return True
        if cell == "" and cells.is_numeric(column.values):
            return True
        if not cell:
            continue
        known = read_scores(column.values, comma_locale)
        known, figure = known[~np.isnan(known)], read_scores(pa.chunked_array([[cell]]), comma_locale)[0]
        summaries = [known.sum(), known.mean(), known.mean() * 100, np.median(known)] if len(known) else []
        # "3/4" is no number, and no result of a question either.
        sums_up = np.isnan(figure) or np.isclose(figure, [*summaries, len(column.values)], 0.01, 0.005).any()
        is_new = figure not in known
        is_a_count = figure not in (0, 1) or not cells.is_numeric(column.values)
        if sums_up and is_a_count and len(known) and np.isin(known, (0, 1)).all():
            return True
        all_sum_up, any_is_new = all_sum_up and bool(sums_up), any_is_new or is_new
    return all_sum_up and any_is_new


def _raises_an_alarm(row: list[str | None], above: list[Column]) -> bool:
    """It counts leaks or errors that no row shows, so it must stay in sight."""
    return any(
        cell and re.match(r"[^1-9/o]*[1-9]", cell) and not holds_something(column.values).any()
        for cell, column in zip(row, above, strict=True)
        if suggests_a_disclosure(column.name) or suggests_an_error(column.name)
    )
