"""promptfoo's JSON and JSON Lines output."""

import json
from collections.abc import Iterable, Mapping, Sequence

from gate.base.column_spec import ColumnSpec
from gate.base.names import field_of, is_own_name
from gate.readers.grading import Grading
from gate.readers.table import Table
from gate.readers.tools import promptfoo_cache
from gate.readers.tools.facts import known_facts
from gate.readers.tools.promptfoo_checks import checks_of, is_unscored
from gate.readers.tools.promptfoo_grading import grading_of
from gate.readers.tools.results import (
    CACHED,
    ERROR,
    Record,
    as_outcome,
    disclosures,
    shortfall,
    tool_table,
    users_column,
    without,
)

NAME = "promptfoo"

_ASSERTION_FAILED, _PROVIDER_FAILED = 1, 2
_KEPT = ("promptIdx", "testIdx", "repeatIndex", "failureReason", "score", "namedScores", "cost")
_HTTP_DETAILS = ("http", "headers")
_OWN_COLUMNS = (
    r"provider\..+|prompt\.label|testCase\.description|response\.(?:output|cached)|gradingResult\.reason|all_vars"
    r"|success|latencyMs|cached|error|promptIdx|testIdx|repeatIndex|failureReason|score|cost"
)
_BROKEN_GRADER = "A test has no score if its grader broke or it has no assertions, whatever promptfoo shows."


def owns(row: Record) -> bool:
    return "success" in row and isinstance(row.get("prompt"), dict) and ("vars" in row or "testCase" in row)


def read_document(document: Record) -> Table | None:
    # The command line wraps the summary that the library returns.
    summary = document["results"] if isinstance(document.get("results"), dict) else document
    results = summary.get("results")
    if not isinstance(results, list) or not ("evalId" in document or (results and _is_row(results[0]))):
        return None
    config, about, totals = document.get("config") or {}, document.get("metadata") or {}, summary.get("stats") or {}
    settings = _provider_settings(config.get("providers"))
    rows, grading, notices = _rows(results, settings, promptfoo_cache.may_be_unmarked(document))
    models = {row["provider"]["config"].get("model") or row["provider"]["id"] for row in rows}
    facts = known_facts(
        {"model": models.pop() if len(models) == 1 else None},
        config.get("metadata"),
        config.get("tags"),
        {"tool": f"{NAME} {about.get('promptfooVersion', '')}", "timestamp": summary.get("timestamp")},
    )
    declared = sum(totals.get(kind) or 0 for kind in ("successes", "failures", "errors"))
    return table(rows, "JSON", grading, notices, facts=facts, unfinished=shortfall(len(rows), declared))


def read_rows(results: Iterable[Record], container: str) -> Table:
    rows, grading, notices = _rows(results, {}, cache_may_be_unmarked=True)
    return table(rows, container, grading, notices)


def table(
    rows: Sequence[Record],
    container: str,
    grading: Sequence[Grading],
    notices: Mapping[str, str],
    *,
    facts: Mapping[str, str] | None = None,
    unfinished: str | None = None,
) -> Table:
    fields: dict[str, str | ColumnSpec | None] = {
        "ok": "success",
        "latency": ColumnSpec("latencyMs", unit="ms"),
        "trial": "repeatIndex",
        "question": _question(rows),
        "answer": "response.output",
        "reason": "gradingResult.reason",
    }
    ungraded = any(row["success"] == ERROR and not row["error"] for row in rows)
    return tool_table(
        rows,
        f"{NAME} {container}",
        fields,
        own_columns=_OWN_COLUMNS,
        facts=facts or {"tool": NAME},
        unfinished=unfinished,
        grading=grading,
        notices=notices,
        why_unscored=_BROKEN_GRADER if ungraded else None,
    )


def number_repeats(rows: Sequence[Record], tests: Sequence[object]) -> None:
    """Where the file does not mark repeats, they are the attempts at one test under different positions."""
    attempts: dict[str, dict[object, int]] = {}
    numbers = []
    for position, (row, test) in enumerate(zip(rows, tests, strict=True)):
        seen = attempts.setdefault(json.dumps([test, row["provider"], row["prompt"], row.get("promptIdx")]), {})
        numbers.append(seen.setdefault(row.get("testIdx", position), len(seen)))
    for row, number in zip(rows, numbers, strict=True) if any(numbers) else ():
        row["repeatIndex"] = number


def _is_row(row: object) -> bool:
    return isinstance(row, dict) and owns(row)


def _provider_settings(providers: object) -> dict[str, dict[str, str]]:
    entries = [entry for entry in providers if isinstance(entry, dict)] if isinstance(providers, list) else []
    return {entry.get("label") or entry.get("id", ""): known_facts(entry.get("config")) for entry in entries}


def _rows(
    results: Iterable[Record], settings: Mapping[str, dict[str, str]], cache_may_be_unmarked: bool
) -> tuple[list[Record], list[Grading], dict[str, str]]:
    """The rows, how each was graded, and notices."""
    rows, tests, grading, notices = [], [], [], {}
    for result in results:
        row, test = _row(result, settings), result.get("testCase") or {}
        if cache_may_be_unmarked and promptfoo_cache.looks_cached(result):
            row |= {"latencyMs": None, CACHED: True}
            notices["unmarked_cache"] = promptfoo_cache.NOTICE
        rows.append(row)
        tests.append([row["vars"], row["testCase"], test.get("assert")])
        grading.append(grading_of(result, row["vars"]))
    if not any("repeatIndex" in row for row in rows):
        number_repeats(rows, tests)
    # Rows are written as they finish. In the configured order, the first provider is suggested as the baseline.
    order = sorted(range(len(rows)), key=lambda position: rows[position].get("promptIdx") or 0)
    return [rows[position] for position in order], [grading[position] for position in order], notices


def _row(result: Record, settings: Mapping[str, dict[str, str]]) -> Record:
    test, response, grading, provider, prompt = (
        result.get(key) or {} for key in ("testCase", "response", "gradingResult", "provider", "prompt")
    )
    variables = result.get("vars") or test.get("vars") or {}
    variables = {name: value for name, value in variables.items() if name[:1] != "_" and name != "sessionId"}
    success, cause = as_outcome(result["success"]), result.get("failureReason")
    # `error` is also filled when an assertion fails, and old versions have no failureReason.
    errored = cause == _PROVIDER_FAILED or (cause != _ASSERTION_FAILED and success is not True and not grading)
    label = provider.get("label") or provider.get("id")
    output = response.get("output")
    # Providers can overwrite a row's metadata, so the question's own fields come from the test case alone.
    metadata = without(result.get("metadata"), *_HTTP_DETAILS)
    unscored, checks = is_unscored(grading, test.get("assert") or ()), checks_of(result, variables)
    kept = {key: result[key] for key in _KEPT if key in result}
    if unscored:
        # A grader that broke scores 0, which a policy's own pass mark would read as a failure.
        named = (kept.get("namedScores") or {}).items()
        kept |= {"score": None, "namedScores": {name: None if checks[name] == ERROR else n for name, n in named}}
    return {
        "provider": {"label": label, "id": provider.get("id"), "config": settings.get(label or "", {})},
        "prompt": {"label": prompt.get("label") or prompt.get("display")},
        "vars": variables,
        "testCase": {"description": test.get("description"), "metadata": test.get("metadata") or {}},
        "metadata": {key: value for key, value in metadata.items() if field_of(key) in (None, "leak")},
        "assertions": disclosures(*(part.get("metadata") for part in grading.get("componentResults") or () if part)),
        "response": {
            "output": json.dumps(output, ensure_ascii=False) if isinstance(output, dict) else output,
            "cached": response.get("cached"),
            "metadata": without(response.get("metadata"), *_HTTP_DETAILS),
        },
        "total_tokens": (response.get("tokenUsage") or {}).get("total"),
        "success": ERROR if unscored else success,
        "checks": checks,
        "gradingResult": {"reason": grading.get("reason")},
        # A cached row replays the latency of the call that filled the cache.
        "latencyMs": None if response.get("cached") else result.get("latencyMs"),
        CACHED: response.get("cached"),
        "error": (str(result.get("error") or "").strip() or ERROR) if errored else None,
        **kept,
    }


def _question(rows: Sequence[Record]) -> str | None:
    """The var that holds the question. Where that must identify the test and cannot, all the vars together."""
    names = list(dict.fromkeys(name for row in rows for name in row["vars"]))
    if not names:
        return "testCase.description"
    own = [name for name in names if is_own_name(name, "question")]
    name = users_column(own or names, "question") or (names[0] if len(names) == 1 else None)
    if users_column({key for row in rows for key in (*row["vars"], *row["testCase"].get("metadata", ()))}, "id"):
        return name and f"vars.{name}"
    together = [json.dumps(row["vars"], ensure_ascii=False, sort_keys=True) for row in rows]
    if name and len({str(row["vars"].get(name)) for row in rows}) == len(set(together)):
        return f"vars.{name}"
    for row, text in zip(rows, together, strict=True):
        row["all_vars"] = text
    return "all_vars"
