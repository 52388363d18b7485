"""The samples files of lm-evaluation-harness."""

import json
from collections.abc import Iterable

from gate.problems import UnreadableError
from gate.readers.table import Table
from gate.readers.tools.results import Record, add_checks, tool_table, users_column, without

NAME = "lm-eval"

_MEANINGS: dict[object, bool] = {"1": True, "true": True, "0": False, "false": False}
_LEFT_OUT = ("arguments", "resps", "metrics")
_NOT_METRICS = (
    *_LEFT_OUT,
    "doc_id",
    "doc",
    "target",
    "filtered_resps",
    "filter",
    "doc_hash",
    "prompt_hash",
    "target_hash",
)


def owns(row: Record) -> bool:
    return {"doc_id", "doc", "filtered_resps"} <= row.keys()


def read_document(document: Record) -> None:
    if isinstance(document.get("results"), dict) and "configs" in document and "versions" in document:
        raise UnreadableError(
            "it is lm-eval's summary, which has no result for each question",
            "Run lm-eval with --log_samples, and give the samples_<task>_<time>.jsonl file.",
        )


def read_rows(samples: Iterable[Record], container: str) -> Table:
    rows, scores = [], []
    for sample in samples:
        # Old versions do not list their metrics.
        scores.append({name: sample.get(name) for name in sample.get("metrics") or without(sample, *_NOT_METRICS)})
        answers = sample["filtered_resps"]
        rows.append(without(sample, *_LEFT_OUT) | {"filtered_resps": answers[0] if len(answers) == 1 else answers})
    fields = {"ok": add_checks(rows, scores, _MEANINGS), "expected": "target", "answer": "filtered_resps"}
    return tool_table(rows, f"{NAME} {container}", fields | _identity(rows), {"tool": NAME})


def _identity(rows: list[Record]) -> dict[str, str]:
    """`doc_id` is a position. With no id in the dataset, the question serves if it tells the documents apart."""
    keys = dict.fromkeys(key for row in rows for key in row["doc"])
    if users_column(keys, "id"):
        return {}
    for row in rows:
        row.setdefault("doc_hash", json.dumps(row["doc"], ensure_ascii=False, sort_keys=True))
    question = users_column(keys, "question")
    if question and len({str(row["doc"].get(question)) for row in rows}) == len({row["doc_hash"] for row in rows}):
        return {"question": f"doc.{question}"}
    return {"id": "doc_hash"}
