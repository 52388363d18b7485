"""Ragas results, saved from `to_pandas()`: a flat table of scores, with no verdict."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gate.base.column_spec import ColumnSpec
from gate.base.names import field_of
from gate.readers.records import Record, as_strings, parse_cell
from gate.readers.table import Table
from gate.readers.tools.adapting import directions_by_name

NAME = "Ragas"

_LAYOUTS = (
    {"question": "user_input", "answer": "response", "evidence": "retrieved_contexts", "expected": "reference"},
    # Before 0.2.
    {"question": "question", "answer": "answer", "evidence": "contexts", "expected": "ground_truth"},
)
_TURNS = {"question": "user_turns", "answer": "ai_turns"}
_STARTS_MESSAGES = r"""^\[\s*\{\s*["'](?:content|type|metadata)["']"""
# Ragas' own metrics. An aspect critic gives 1 for yes, so only its author knows whether that is good.
_LOWER_IS_BETTER = re.compile(r"harmfulness|maliciousness|noise_sensitivity.*")
_HIGHER_IS_BETTER = re.compile(
    r"faithfulness|coherence|conciseness|string_present|exact_match|(?:bleu|rouge|chrf|summary)_score.*"
    r"|(?:\w+_)?(?:correctness|relevancy|similarity|precision|recall|accuracy)(?:\(.*\))?"
)


def read_columns(table: Table) -> Table | None:
    names = table.data.column_names
    # A table with verdicts is someone's own, and a blank among its checks is a gap.
    if any(field_of(name) == "ok" or name.casefold().startswith("checks.") for name in names):
        return None
    for layout in _LAYOUTS:
        present = {field: name for field, name in layout.items() if name in names}
        if "user_input" in present.values() and (data := _with_turns(table.data)) is not None:
            return _as_ragas(replace(table, data=data), present | _TURNS)
        if "question" in present and ("evidence" in present or {"user_input", "response"} <= set(names)):
            return _as_ragas(table, present)
    return None


def _as_ragas(table: Table, fields: dict[str, str]) -> Table:
    return replace(
        table,
        format=f"{NAME} {table.format}",
        fields={field: ColumnSpec(name) for field, name in fields.items()},
        accounted=frozenset(fields.values()),
        directions=directions_by_name(table.data.column_names, higher=_HIGHER_IS_BETTER, lower=_LOWER_IS_BETTER),
    )


def _with_turns(data: pa.Table) -> pa.Table | None:
    """In a multi-turn sample, `user_input` holds the answers too, which are no part of the question."""
    if data.column_names.count("user_input") > 1 or set(_TURNS.values()) & set(data.column_names):
        return None
    cells = as_strings(data["user_input"])
    if not pc.any(pc.match_substring_regex(cells, _STARTS_MESSAGES)).as_py():
        return None
    texts = cells.to_pylist()
    conversations = [_messages(text or "") for text in texts]
    if not any(conversations):
        return None
    asked = [
        _said_by("human", messages) if messages else text for messages, text in zip(conversations, texts, strict=True)
    ]
    answered = [_said_by("ai", messages) for messages in conversations]
    for name, values in zip(_TURNS.values(), (asked, answered), strict=True):
        data = data.append_column(name, pa.array(values, pa.string()))
    return data


def _messages(cell: str) -> list[Record]:
    """JSON, or in a CSV the list as Python prints it."""
    turns = parse_cell(cell)
    return turns if isinstance(turns, list) and all(isinstance(turn, dict) and "type" in turn for turn in turns) else []


def _said_by(speaker: str, messages: list[Record]) -> str:
    said = "\n".join(str(message.get("content") or "") for message in messages if message["type"] == speaker)
    # An escape in the cell can spell half a surrogate pair, which Arrow refuses.
    return said.encode(errors="replace").decode()
