"""Ragas results, saved from `to_pandas()`: a flat table of scores, with no verdict."""

from dataclasses import replace

from gate.column_spec import ColumnSpec
from gate.names import field_of
from gate.readers.table import Table

NAME = "Ragas"

_LAYOUTS = (
    {"question": "user_input", "answer": "response", "evidence": "retrieved_contexts", "expected": "reference"},
    # Before 0.2.
    {"question": "question", "answer": "answer", "evidence": "contexts", "expected": "ground_truth"},
)


def read(table: Table) -> Table | None:
    names = table.data.column_names
    # A table with verdicts is someone's own, and a blank among its checks is a gap.
    if any(field_of(name) == "ok" or name.casefold().startswith("checks.") for name in names):
        return None
    for layout in _LAYOUTS:
        present = {field: ColumnSpec(name) for field, name in layout.items() if name in names}
        if "question" in present and ("evidence" in present or {"user_input", "response"} <= set(names)):
            return replace(table, format=f"{NAME} {table.format}", fields=present)
    return None
