"""Inspect AI's logs: one JSON document, or an .eval archive with a member for each sample."""

from collections.abc import Iterable, Iterator

from gate.column_spec import ColumnSpec
from gate.problems import UnreadableError
from gate.readers.json_text import parse_json
from gate.readers.packed import Archive
from gate.readers.records import cell_text
from gate.readers.table import Table
from gate.readers.tools.facts import known_facts
from gate.readers.tools.results import CACHED, ERROR, Record, add_checks, shortfall, tool_table, users_column

NAME = "Inspect"

# The values that Inspect's own accuracy knows. Partial credit ("P", or 0.5) and no answer ("N") are failures.
_MEANINGS: dict[object, bool] = {
    **dict.fromkeys(("c", "1", "1.0", "true", "yes"), True),
    **dict.fromkeys(("i", "p", "n", "0", "0.0", "0.5", "false", "no"), False),
}
# A log gains its header when the run ends; until then it has only the journal.
_HEADERS = ("header.json", "_journal/start.json")


def read_document(log: Record) -> Table | None:
    if not (isinstance(log.get("eval"), dict) and "task" in log["eval"] and "status" in log):
        return None
    return _table(log, log.get("samples") or (), "JSON log")


def read_archive(archive: Archive) -> Table | None:
    header = next((name for name in _HEADERS if name in archive.names), None)
    if header is None:
        return None
    members = (name for name in archive.names if name.startswith("samples/") and name.endswith(".json"))
    return _table(parse_json(archive.read(header)), (parse_json(archive.read(name)) for name in members), ".eval log")


def _table(log: Record, samples: Iterable[Record], container: str) -> Table:
    spec, rows = log["eval"], [_row(sample) for sample in samples]
    if not rows and log.get("status") == "success":
        raise UnreadableError("it is an Inspect log without samples", "Run the task without --no-log-samples.")
    fields: dict[str, str | ColumnSpec | None] = {
        "ok": add_checks(rows, [dict(_values(row["scores"])) for row in rows], _MEANINGS),
        "id": _id_column(rows),
        "trial": "epoch",
        "latency": ColumnSpec("total_time", unit="s"),
        "question": "input",
        "expected": "target",
        "answer": "output.completion",
        "reason": "explanation",
    }
    dataset = spec.get("dataset") or {}
    facts = known_facts(
        {"dataset": dataset.get("name"), "task": spec["task"], "task_version": spec.get("task_version")},
        (log.get("plan") or {}).get("config"),
        spec.get("model_generate_config"),
        spec.get("task_args"),
        spec.get("metadata"),
        log.get("metadata"),
        {"model": spec.get("model"), "timestamp": spec.get("created")},
        {"tool": f"{NAME} {(spec.get('packages') or {}).get('inspect_ai', '')}"},
    )
    return tool_table(rows, f"{NAME} {container}", fields, facts, _unfinished(log, len(rows)))


def _unfinished(log: Record, samples: int) -> str | None:
    status = log.get("status", "started")
    if status != "success":
        return f'the run did not finish: its log has the status "{status}"'
    return shortfall(samples, (log.get("results") or {}).get("total_samples") or 0)


def _id_column(rows: list[Record]) -> str:
    """Inspect numbers a dataset that has no ids. An id among the metadata is then the better one."""
    if all(isinstance(row["id"], int) for row in rows):
        return users_column(sorted({f"metadata.{key}" for row in rows for key in row["metadata"]}), "id") or "id"
    return "id"


def _row(sample: Record) -> Record:
    # The first versions had one scorer, under "score".
    found = sample.get("scores") or ({"score": sample["score"]} if sample.get("score") else {})
    scores = {name: {key: score.get(key) for key in ("value", "explanation")} for name, score in found.items()}
    output, error = sample.get("output") or {}, sample.get("error")
    answers = [choice["message"] for choice in output.get("choices") or ()]
    cached = any(event.get("cache") == "read" for event in sample.get("events") or ())
    failure = str(error.get("message") or "").strip() or ERROR if error else None
    return {
        "id": sample["id"],
        "epoch": sample.get("epoch"),
        "input": _text(sample["input"]),
        "target": sample.get("target"),
        "output": {"completion": output.get("completion") or _text(answers[:1])},
        "metadata": sample.get("metadata") or {},
        "scores": scores,
        "explanation": "\n".join(f"{name}: {s['explanation']}" for name, s in scores.items() if s["explanation"]),
        "total_time": None if cached else sample.get("total_time"),
        "working_time": None if cached else sample.get("working_time"),
        CACHED: cached,
        "error": "invalidated" if sample.get("invalidation") else failure,
    }


def _values(scores: Record) -> Iterator[tuple[str, object]]:
    for name, score in scores.items():
        if isinstance(score["value"], dict):
            yield from ((f"{name}.{key}", value) for key, value in score["value"].items())
        else:
            yield name, score["value"]


def _text(content: str | list[Record]) -> str:
    """Messages without their random ids, and without the system prompt, which is no part of the question."""
    if isinstance(content, str):
        return content
    parts = (part for part in content if part.get("role") != "system")
    return "\n".join(
        filter(None, (_text(part["content"]) if "role" in part else cell_text(part.get("text")) for part in parts))
    )
