"""Inspect AI's logs: one JSON document, or an .eval archive with a member for each sample."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from gate.base.column_spec import ColumnSpec
from gate.base.problems import UnreadableError
from gate.readers.facts import known_facts
from gate.readers.grading import ERROR, JUDGE, Check, CheckSettings, Grading, judge_settings, settings_of
from gate.readers.json_text import parse_json
from gate.readers.records import Record, cell_text, without
from gate.readers.table import CACHED, Table
from gate.readers.tools.adapting import Fields, add_checks, disclosures, shortfall, tool_table, users_column

if TYPE_CHECKING:
    from gate.readers.packed import Archive

NAME = "Inspect"

# The values that Inspect's own accuracy knows. Partial credit ("P", or 0.5) and no answer ("N") are failures.
_MEANINGS: dict[object, bool] = {
    **dict.fromkeys(("c", "1", "1.0", "true", "yes"), True),
    **dict.fromkeys(("i", "p", "n", "0", "0.0", "0.5", "false", "no"), False),
}
# A log gains its header when the run ends; until then it has only the journal.
_HEADERS = ("header.json", "_journal/start.json")
_TOOL_COLUMNS = (
    r"id|epoch|input|target|output\.completion|(?:scores\..+\.)?explanation|(?:total|working)_time|cached|error"
    r"|all_checks"
)
# Old versions score this as incorrect.
_NO_GRADE = "Grade not found in model output"
_BROKEN_GRADER = (
    "A sample has no score if its grader gave no grade, though old versions of Inspect show it as incorrect."
)
# The first versions had one scorer, whose result has no name.
_ONLY_SCORER = "score"
_NEEDS_NO_JUDGE = ("includes", "match", "pattern", "answer", "exact", "f1", "choice")
_MODEL_GRADED = ("model_graded_qa", "model_graded_fact")
_JUDGING_ROLE = re.compile(r"grad|judg|scor", re.IGNORECASE)


def read_document(log: Record) -> Table | None:
    if not (isinstance(log.get("eval"), dict) and "task" in log["eval"] and "status" in log):
        return None
    return _table(log, log.get("samples") or (), "JSON log")


def read_archive(archive: "Archive") -> Table | None:
    header = next((name for name in _HEADERS if name in archive.names), None)
    if header is None:
        return None
    members = (name for name in archive.names if name.startswith("samples/") and name.endswith(".json"))
    return _table(parse_json(archive.read(header)), (parse_json(archive.read(name)) for name in members), ".eval log")


def _table(log: Record, samples: Iterable[Record], container: str) -> Table:
    rows = list(map(_row, samples))
    if not rows and log.get("status") == "success":
        raise UnreadableError("it is an Inspect log without samples", "Run the task without --no-log-samples.")
    values = [{name: value for _, name, value in _values(row["scores"])} for row in rows]
    fields: Fields = {
        "ok": add_checks(rows, values, _MEANINGS),
        "id": _id_column(rows),
        "trial": "epoch",
        "latency": ColumnSpec("total_time", unit="s"),
        "question": "input",
        "expected": "target",
        "answer": "output.completion",
        "reason": "explanation",
    }
    return replace(
        tool_table(rows, f"{NAME} {container}", fields, _TOOL_COLUMNS, _grading(log, rows)),
        facts=_facts(log),
        unfinished=_unfinished(log, len(rows)),
        notices=_reducer_notices(log["eval"]),
        why_unscored=_BROKEN_GRADER if any(_NO_GRADE in row["explanation"] for row in rows) else None,
    )


def _facts(log: Record) -> dict[str, str]:
    spec = log["eval"]
    dataset = spec.get("dataset") or {}
    return known_facts(
        {"dataset": dataset.get("name"), "task": spec["task"], "task_version": spec.get("task_version")},
        (log.get("plan") or {}).get("config"),
        spec.get("model_generate_config"),
        spec.get("task_args"),
        spec.get("metadata"),
        log.get("metadata"),
        {"model": spec.get("model"), "timestamp": spec.get("created")},
        {"tool": f"{NAME} {(spec.get('packages') or {}).get('inspect_ai', '')}"},
    )


def _unfinished(log: Record, samples: int) -> str | None:
    status = log.get("status", "started")
    if status != "success":
        return f'the run did not finish: its log has the status "{status}"'
    return shortfall(samples, (log.get("results") or {}).get("total_samples") or 0)


def _reducer_notices(spec: Record) -> dict[str, str]:
    config = spec.get("config") or {}
    reducers = config.get("epochs_reducer") or []
    others = [name for name in ([reducers] if isinstance(reducers, str) else reducers) if name != "mean"]
    if not others or config.get("epochs") == 1:
        return {}
    named = others[0] if re.fullmatch(r"\w{1,30}", others[0]) else "another reducer"
    return {"other_reducer": f"Inspect combines the epochs by {named}. The gate averages them, so its rates differ."}


def _id_column(rows: list[Record]) -> str:
    """Inspect numbers a dataset that has no ids. An id among the metadata is then the better one."""
    if all(isinstance(row["id"], int) for row in rows):
        return users_column(sorted({f"metadata.{key}" for row in rows for key in row["metadata"]}), "id") or "id"
    return "id"


def _row(sample: Record) -> Record:
    written = sample.get("scores") or ({_ONLY_SCORER: sample["score"]} if sample.get("score") else {})
    scores = {scorer: _score(score) for scorer, score in written.items()}
    explanations = (f"{scorer}: {score['explanation']}" for scorer, score in scores.items() if score["explanation"])
    cached = any(event.get("cache") == "read" for event in sample.get("events") or ())
    return {
        "id": sample["id"],
        "epoch": sample.get("epoch"),
        "input": _text(sample["input"]),
        "target": sample.get("target"),
        "output": {"completion": _completion(sample.get("output") or {})},
        "metadata": sample.get("metadata") or {},
        "scores": scores,
        "recorded": disclosures(sample.get("store"), *(score.get("metadata") for score in written.values())),
        "explanation": "\n".join(explanations),
        "total_time": None if cached else sample.get("total_time"),
        "working_time": None if cached else sample.get("working_time"),
        **_usage(sample),
        CACHED: cached,
        "error": _error(sample),
    }


def _completion(output: Record) -> str:
    messages = [choice["message"] for choice in output.get("choices") or ()]
    return output.get("completion") or _text(messages[:1])


def _error(sample: Record) -> str | None:
    if sample.get("invalidation"):
        return "invalidated"
    if error := sample.get("error"):
        return str(error.get("message") or "").strip() or ERROR
    return None


def _usage(sample: Record) -> Record:
    """Over every model that the sample called, its graders too."""
    models = (sample.get("model_usage") or {}).values()
    used = {
        key: [usage[key] for usage in models if usage.get(key) is not None] for key in ("total_tokens", "total_cost")
    }
    return {key: sum(amounts) for key, amounts in used.items() if amounts}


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


def _grading(log: Record, rows: list[Record]) -> list[Grading]:
    # Sharing one check among the rows saves a fifth of the time on 20,000 of them.
    @cache
    def check(scorer: str, name: str, has_verdict: bool) -> Check:
        value = f"scores.{scorer}.value{name.removeprefix(scorer)}"
        return Check(name, _scorer_settings(log, scorer), (f"checks.{name}", value), counted=has_verdict)

    return [
        tuple(check(scorer, name, name in row["checks"]) for scorer, name, _ in _values(row["scores"])) for row in rows
    ]


def _scorer_settings(log: Record, name: str) -> CheckSettings:
    spec = log["eval"]
    kind, options = next(((kind, options) for scorer, kind, options in _scorers(log) if scorer == name), (name, {}))
    named = {f"option {key}": value for key, value in without(options, "model", "model_role").items()}
    version = str(spec.get("task_version") or 0)
    return settings_of(named | {JUDGE: _judge(spec, kind, options), "scorer": kind, "task_version": version})


def _scorers(log: Record) -> Iterator[tuple[str, str, Record]]:
    """The name in a sample's scores, the scorer's function, and its options."""
    taken: set[str] = set()
    for scorer in log["eval"].get("scorers") or ():
        kind = scorer["name"].rpartition("/")[2]
        # A scorer that is used again is numbered: match, match1, match2.
        name = next(name for n in range(len(taken) + 1) if (name := f"{kind}{n or ''}") not in taken)
        taken.add(name)
        yield name, kind, scorer.get("options") or {}
    # Older logs have the options only beside the totals.
    results = log.get("results") or {}
    for score in results.get("scores") or ():
        name = score.get("scorer") or score["name"]
        yield name, name, score.get("params") or {}
    if only := results.get("scorer"):
        yield _ONLY_SCORER, only["name"], only.get("params") or {}


def _judge(spec: Record, kind: str, options: Record) -> object:
    roles = spec.get("model_roles") or {}
    if kind in _NEEDS_NO_JUDGE:
        return None
    if options.get("model"):
        return judge_settings(options["model"])
    role = options.get("model_role", "grader")
    role = role.get("name") if isinstance(role, dict) else role
    if kind in _MODEL_GRADED:
        # With no grader bound, the model under test grades itself.
        return judge_settings(roles.get(role) or spec.get("model"))
    # The log does not say which roles a custom scorer asks.
    return {name: judge_settings(model) for name, model in roles.items() if name == role or _JUDGING_ROLE.search(name)}
