"""Inspect AI's logs: one JSON document, or an .eval archive with a member for each sample."""

from collections.abc import Iterable, Iterator
from functools import cache

from gate.base.column_spec import ColumnSpec
from gate.base.problems import UnreadableError
from gate.readers.grading import Check, Grading
from gate.readers.json_text import parse_json
from gate.readers.packed import Archive
from gate.readers.records import cell_text
from gate.readers.table import Table
from gate.readers.tools.facts import known_facts
from gate.readers.tools.inspect_scorers import ONLY_SCORER, reducer_notices, scorer_settings
from gate.readers.tools.results import (
    CACHED,
    ERROR,
    Record,
    add_checks,
    disclosures,
    shortfall,
    tool_table,
    users_column,
)

NAME = "Inspect"

# The values that Inspect's own accuracy knows. Partial credit ("P", or 0.5) and no answer ("N") are failures.
_MEANINGS: dict[object, bool] = {
    **dict.fromkeys(("c", "1", "1.0", "true", "yes"), True),
    **dict.fromkeys(("i", "p", "n", "0", "0.0", "0.5", "false", "no"), False),
}
# A log gains its header when the run ends; until then it has only the journal.
_HEADERS = ("header.json", "_journal/start.json")
_OWN_COLUMNS = (
    r"id|epoch|input|target|output\.completion|(?:scores\..+\.)?explanation|(?:total|working)_time|cached|error"
    r"|all_checks"
)
# Old versions score this as incorrect.
_NO_GRADE = "Grade not found in model output"
_BROKEN_GRADER = (
    "A sample has no score if its grader gave no grade, though old versions of Inspect show it as incorrect."
)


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
    values = [{name: value for _, name, value in _values(row["scores"])} for row in rows]
    fields: dict[str, str | ColumnSpec | None] = {
        "ok": add_checks(rows, values, _MEANINGS),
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
    return tool_table(
        rows,
        f"{NAME} {container}",
        fields,
        own_columns=_OWN_COLUMNS,
        facts=facts,
        unfinished=_unfinished(log, len(rows)),
        grading=_grading(log, rows),
        notices=reducer_notices(spec),
        why_unscored=_BROKEN_GRADER if any(_NO_GRADE in row["explanation"] for row in rows) else None,
    )


def _grading(log: Record, rows: list[Record]) -> list[Grading]:
    @cache
    def check(scorer: str, name: str, has_verdict: bool) -> Check:
        value = f"scores.{scorer}.value{name.removeprefix(scorer)}"
        return Check(name, scorer_settings(log, scorer), (f"checks.{name}", value), counted=has_verdict)

    return [
        tuple(check(scorer, name, name in row["checks"]) for scorer, name, _ in _values(row["scores"])) for row in rows
    ]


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
    found = sample.get("scores") or ({ONLY_SCORER: sample["score"]} if sample.get("score") else {})
    scores = {name: _score(score) for name, score in found.items()}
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
        "recorded": disclosures(sample.get("store"), *(score.get("metadata") for score in found.values())),
        "explanation": "\n".join(f"{name}: {s['explanation']}" for name, s in scores.items() if s["explanation"]),
        "total_time": None if cached else sample.get("total_time"),
        "working_time": None if cached else sample.get("working_time"),
        **_usage(sample),
        CACHED: cached,
        "error": "invalidated" if sample.get("invalidation") else failure,
    }


def _usage(sample: Record) -> Record:
    """Over every model that the sample called, its graders too."""
    models = (sample.get("model_usage") or {}).values()
    found = {
        key: [usage[key] for usage in models if usage.get(key) is not None] for key in ("total_tokens", "total_cost")
    }
    return {key: sum(amounts) for key, amounts in found.items() if amounts}


def _score(score: Record) -> Record:
    explanation = score.get("explanation")
    return {"value": None if str(explanation).startswith(_NO_GRADE) else score.get("value"), "explanation": explanation}


def _values(scores: Record) -> Iterator[tuple[str, str, object]]:
    """The scorer, the check's name and its value."""
    for scorer, score in scores.items():
        if isinstance(score["value"], dict):
            yield from ((scorer, f"{scorer}.{key}", value) for key, value in score["value"].items())
        else:
            yield scorer, scorer, score["value"]


def _text(content: str | list[Record]) -> str:
    """Messages without their random ids, and without the system prompt, which is no part of the question."""
    if isinstance(content, str):
        return content
    parts = (part for part in content if part.get("role") != "system")
    return "\n".join(
        filter(None, (_text(part["content"]) if "role" in part else cell_text(part.get("text")) for part in parts))
    )
