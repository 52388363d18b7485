"""promptfoo's JSON and JSON Lines output: its rows, each assertion's outcome, and what each verdict depends on."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gate.base.column_spec import ColumnSpec
from gate.base.names import field_of, is_documented_name
from gate.readers.facts import known_facts
from gate.readers.grading import (
    ERROR,
    JUDGE,
    THRESHOLD,
    TOTAL_WEIGHT,
    WEIGHT,
    WHOLE_TEST,
    Check,
    CheckResult,
    Grading,
    as_outcome,
    judge_settings,
    one_check,
    settings_of,
)
from gate.readers.records import Record, without
from gate.readers.table import CACHED, Table
from gate.readers.tools.adapting import Fields, disclosures, shortfall, tool_table, users_column

NAME = "promptfoo"

_ASSERTION_FAILED, _PROVIDER_FAILED = 1, 2
_KEPT = ("promptIdx", "testIdx", "repeatIndex", "failureReason", "score", "namedScores", "cost")
_HTTP_DETAILS = ("http", "headers")
_TOOL_COLUMNS = (
    r"provider\..+|prompt\.label|testCase\.description|response\.(?:output|cached)|gradingResult\.reason|all_vars"
    r"|success|latencyMs|cached|error|promptIdx|testIdx|repeatIndex|failureReason|score|cost"
)
_BROKEN_GRADER = "A test has no score if its grader broke or it has no assertions, whatever promptfoo shows."

_LAST_UNMARKED_VERSION = (0, 118)
_DOES_NOT_MARK = re.compile(r"https?(?:$|:)|exec:")
# The latency of a cached answer that is not marked is the time that it took to read the cache.
_SLOWEST_CACHE_READ_MS = 50
_UNMARKED_CACHE = (
    "promptfoo up to 0.118 does not mark cached answers of HTTP and exec providers, so those that took under 50 ms "
    "count as cached. If the system is that fast, upgrade promptfoo."
)

_SET = "assert-set"
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
# Any other type, and so any new one, is taken to ask a model.
_NEEDS_NO_JUDGE = re.compile(
    r"(?:not-)?(?:i?contains|is-|equals|regex|starts-with|javascript|python|ruby|webhook|latency|cost|levenshtein"
    r"|rouge|bleu|gleu|meteor|perplexity|word-count|finish-reason|guardrails|trace-|tool-call)"
)
_HANDLED_APART = ("metric", "weight", "provider", "rubricPrompt", "value", "assert")

_SCRIPT_CRASHED = re.compile(
    r"Custom function threw error|(?:Python|Ruby) code execution failed|Webhook error|Scoring function error"
)
# A judge that broke is a plain failure with the error as its reason: always for embeddings, and up to 0.118 for all.
_JUDGE_BROKE = re.compile(
    r"(?:\S+ ){0,2}(?:API|call|response|[Rr]equest|Service|Ollama|Vertex AI) error:"
    r"|Error(?::| parsing output| calling )"
    r"|No output(?:$| found)|No embedding|Embedding not found|Unknown error fetching|Malformed response data"
    r"|Rate limit exceeded|Request timed out|Could not (?:extract JSON|perform remote grading)"
    r"|llm-rubric produced malformed|Invalid (?:category value|select-best verdict)"
    r"|(?:Factuality checker|Model grader) (?:output did not|produced a malformed)|LLM(?: does not propose|-proposed)"
)
# These types state the score in the reason for every real verdict, so a reason without one is an error.
_STATES_ITS_SCORE = re.compile(r"(?:not-)?(?:similar|classifier|answer-relevance|context-)")
_A_STATED_SCORE = re.compile(
    r"(?:Similarity|Distance|Relevance|Recall|Faithfulness|Context|Classification|Maximum)\b.* -?\d+\.\d+", re.DOTALL
)


def owns(row: object) -> bool:
    if not isinstance(row, dict):
        return False
    return "success" in row and isinstance(row.get("prompt"), dict) and ("vars" in row or "testCase" in row)


def read_document(document: Record) -> Table | None:
    # The command line wraps the summary that the library returns.
    summary = document["results"] if isinstance(document.get("results"), dict) else document
    results = summary.get("results")
    if not isinstance(results, list) or not ("evalId" in document or any(map(owns, results[:1]))):
        return None
    config, about, totals = document.get("config") or {}, document.get("metadata") or {}, summary.get("stats") or {}
    rows, grading, notices = _rows(
        results, _provider_settings(config.get("providers")), _cache_may_be_unmarked(document)
    )
    models = {row["provider"]["config"].get("model") or row["provider"]["id"] for row in rows}
    facts = known_facts(
        {"model": models.pop() if len(models) == 1 else None},
        config.get("metadata"),
        config.get("tags"),
        {"tool": f"{NAME} {about.get('promptfooVersion', '')}", "timestamp": summary.get("timestamp")},
    )
    declared = sum(totals.get(kind) or 0 for kind in ("successes", "failures", "errors"))
    return replace(
        as_table(rows, "JSON", grading), facts=facts, notices=notices, unfinished=shortfall(len(rows), declared)
    )


def read_rows(results: Iterable[Record], container: str) -> Table:
    rows, grading, notices = _rows(results, {}, cache_may_be_unmarked=True)
    return replace(as_table(rows, container, grading), notices=notices)


def as_table(rows: Sequence[Record], container: str, grading: Sequence[Grading]) -> Table:
    fields: Fields = {
        "ok": "success",
        "latency": ColumnSpec("latencyMs", unit="ms"),
        "trial": "repeatIndex",
        "question": _question(rows),
        "answer": "response.output",
        "reason": "gradingResult.reason",
    }
    ungraded = any(row["success"] == ERROR and not row["error"] for row in rows)
    return replace(
        tool_table(rows, f"{NAME} {container}", fields, _TOOL_COLUMNS, grading),
        facts={"tool": NAME},
        why_unscored=_BROKEN_GRADER if ungraded else None,
    )


def _question(rows: Sequence[Record]) -> str | None:
    """The column that holds the question. If that must serve as the id and cannot, it is all the vars together."""
    names = list(dict.fromkeys(name for row in rows for name in row["vars"]))
    if not names:
        return "testCase.description"
    name = _question_var(names)
    if users_column({*names, *(key for row in rows for key in row["testCase"].get("metadata", ()))}, "id"):
        return name and f"vars.{name}"
    together = [json.dumps(row["vars"], ensure_ascii=False, sort_keys=True) for row in rows]
    if name and len({str(row["vars"].get(name)) for row in rows}) == len(set(together)):
        return f"vars.{name}"
    for row, text in zip(rows, together, strict=True):
        row["all_vars"] = text
    return "all_vars"


def _question_var(names: Sequence[str]) -> str | None:
    documented = [name for name in names if is_documented_name(name, "question")]
    return users_column(documented or names, "question") or (names[0] if len(names) == 1 else None)


def number_repeats(rows: Sequence[Record], tests: Sequence[object]) -> None:
    """Where the file does not mark repeats, they are the attempts at one test under different positions."""
    attempts: dict[str, dict[object, int]] = {}
    numbers = []
    for position, (row, test) in enumerate(zip(rows, tests, strict=True)):
        seen = attempts.setdefault(json.dumps([test, row["provider"], row["prompt"], row.get("promptIdx")]), {})
        numbers.append(seen.setdefault(row.get("testIdx", position), len(seen)))
    for row, number in zip(rows, numbers, strict=True) if any(numbers) else ():
        row["repeatIndex"] = number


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
        if cache_may_be_unmarked and _looks_cached(result):
            row |= {"latencyMs": None, CACHED: True}
            notices["unmarked_cache"] = _UNMARKED_CACHE
        rows.append(row)
        tests.append([row["vars"], row["testCase"], test.get("assert")])
        grading.append(_grading_of(result, row["vars"]))
    if not any("repeatIndex" in row for row in rows):
        number_repeats(rows, tests)
    # Rows are written as they finish. In the configured order, the first provider is suggested as the baseline.
    order = sorted(range(len(rows)), key=lambda position: rows[position].get("promptIdx") or 0)
    return [rows[position] for position in order], [grading[position] for position in order], notices


def _row(result: Record, settings: Mapping[str, dict[str, str]]) -> Record:
    test, response, grading, provider, prompt = (
        result.get(key) or {} for key in ("testCase", "response", "gradingResult", "provider", "prompt")
    )
    variables, label = _variables(result, test), provider.get("label") or provider.get("id")
    row = {
        "provider": {"label": label, "id": provider.get("id"), "config": settings.get(label or "", {})},
        "prompt": {"label": prompt.get("label") or prompt.get("display")},
        "vars": variables,
        "testCase": {"description": test.get("description"), "metadata": test.get("metadata") or {}},
        "metadata": _metadata(result),
        "assertions": disclosures(*(part.get("metadata") for part in _components(grading))),
        **_answer(response),
        "success": as_outcome(result["success"]),
        "checks": _checks_of(grading, test.get("assert") or [], result.get("namedScores") or {}, variables),
        "gradingResult": {"reason": grading.get("reason")},
        # A cached row replays the latency of the call that filled the cache.
        "latencyMs": None if response.get("cached") else result.get("latencyMs"),
        CACHED: response.get("cached"),
        "error": _provider_error(result),
        **{key: result[key] for key in _KEPT if key in result},
    }
    return _without_a_score(row) if is_unscored(grading, test.get("assert") or ()) else row


def _variables(result: Record, test: Record) -> Record:
    """Without those that promptfoo adds by itself."""
    variables = result.get("vars") or test.get("vars") or {}
    return {name: value for name, value in variables.items() if name[:1] != "_" and name != "sessionId"}


def _metadata(result: Record) -> Record:
    """Providers can overwrite a row's metadata, so the question's own fields come from the test case alone."""
    metadata = without(result.get("metadata"), *_HTTP_DETAILS)
    return {key: value for key, value in metadata.items() if field_of(key) in (None, "leak")}


def _answer(response: Record) -> Record:
    output = response.get("output")
    return {
        "response": {
            "output": json.dumps(output, ensure_ascii=False) if isinstance(output, dict) else output,
            "cached": response.get("cached"),
            "metadata": without(response.get("metadata"), *_HTTP_DETAILS),
        },
        "total_tokens": (response.get("tokenUsage") or {}).get("total"),
    }


def _provider_error(result: Record) -> str | None:
    """`error` is also filled when an assertion fails, and old versions have no failureReason to tell the two apart."""
    cause = result.get("failureReason")
    failed_ungraded = result["success"] is not True and not result.get("gradingResult")
    if cause == _PROVIDER_FAILED or (cause != _ASSERTION_FAILED and failed_ungraded):
        return str(result.get("error") or "").strip() or ERROR
    return None


def _without_a_score(row: Record) -> Record:
    """A grader that broke scores 0, which a policy's own pass mark would read as a failure."""
    scores = (row.get("namedScores") or {}).items()
    sound = {name: None if row["checks"][name] == ERROR else score for name, score in scores}
    return row | {"success": ERROR, "score": None, "namedScores": sound}


def _cache_may_be_unmarked(document: Record) -> bool:
    """Up to 0.118, the HTTP and exec providers do not mark a cached answer. A file with no version may be that old."""
    version = re.match(r"(\d{1,9})\.(\d{1,9})", str((document.get("metadata") or {}).get("promptfooVersion")))
    if version and (int(version[1]), int(version[2])) > _LAST_UNMARKED_VERSION:
        return False
    return (document.get("runtimeOptions") or {}).get("cache") is not False


def _looks_cached(result: Record) -> bool:
    response, latency = result.get("response") or {}, result.get("latencyMs")
    if "cached" in response or response.get("output") is None or not isinstance(latency, int | float):
        return False
    provider = (result.get("provider") or {}).get("id") or ""
    return latency < _SLOWEST_CACHE_READ_MS and bool(_DOES_NOT_MARK.match(provider))


def _checks_of(grading: Record, assertions: list[Record], scores: Record, variables: Record) -> dict[str, CheckResult]:
    """One check for each `metric`, or for each type among the assertions that have none.

    They are kept beside the test's verdict, since weights and thresholds can pass a test whose leak assertion failed.
    """
    outcomes = defaultdict(list)
    for name, outcome in _outcomes(grading, assertions, variables):
        outcomes[name].append(outcome)
    scored = {name: from_score(score) for name, score in scores.items()}
    assigned = Counter(filter(None, (_name_of(assertion, variables) for assertion in _with_members(assertions))))
    for name, expected in assigned.items():
        # A result that does not name its assertion leaves only a score. That serves if no other has the same name.
        if len(outcomes[name]) < expected:
            score_serves = expected == 1 and not is_unscored(grading, assertions)
            outcomes[name].append(scored.get(name, ERROR) if score_serves else ERROR)
    return scored | {name: one_check(outcomes[name]) for name in outcomes}


def _outcomes(grading: Record, assertions: list[Record], variables: Record) -> Iterator[tuple[str, CheckResult]]:
    # Old versions do not name a set in its result; the results are in the order of the test's sets.
    sets = (assertion for assertion in assertions if assertion.get("type") == _SET)
    for component in _components(grading):
        is_set = "componentResults" in component and not component.get("assertion")
        declared = next(sets, {}) if is_set else {}
        set_name = _name_of((component.get("metadata") or {}).get("assertionSet") or declared, variables)
        for part in _with_parts(component):
            if name := _name_of(part.get("assertion") or {}, variables):
                yield name, _outcome(part, assertions)
            if set_name and part is not component:
                yield set_name, _outcome(part, assertions)


def _outcome(result: Record, assertions: Sequence[Record]) -> CheckResult:
    # A set repeats the reason of its last failure, which must not hide an earlier one.
    if not result.get("componentResults") and _broke(result, assertions):
        return ERROR
    # An assertion of weight 0 is always recorded as passed.
    if (result.get("assertion") or {}).get("weight") == 0:
        return from_score(result.get("score"))
    return as_outcome(result.get("pass"))


def from_score(score: object) -> CheckResult:
    """A score between 0 and 1 does not say whether its assertions passed."""
    return score == 1 if score in (0, 1) else ERROR


def is_unscored(grading: Record, assertions: Sequence[Record] = ()) -> bool:
    """Nothing was checked, which promptfoo calls a pass, or a grader broke, which it calls a failure."""
    return grading.get("reason") == "No assertions" or any(_broke(part, assertions) for part in _with_parts(grading))


def _broke(result: Record, assertions: Sequence[Record]) -> bool:
    """Whether the script or the judge behind a result failed to grade."""
    reason = str(result.get("reason"))
    if (result.get("metadata") or {}).get("graderError") or _SCRIPT_CRASHED.match(reason):
        return True
    kind = (result.get("assertion") or {}).get("type") or ""
    if result.get("componentResults") or not _asks_a_judge(kind):
        return False
    return bool(_JUDGE_BROKE.match(reason)) or _lacks_a_verdict(result, kind, assertions)


def _lacks_a_verdict(result: Record, kind: str, assertions: Sequence[Record]) -> bool:
    """A judge's error in words that we do not know still lacks what a real verdict would have."""
    failed_outright = result.get("pass") is False and result.get("score") == 0
    if kind:
        # not-classifier turns its grader's failure into a pass.
        may_have_broken = failed_outright or kind == "not-classifier"
        lacks_its_score = _STATES_ITS_SCORE.match(kind) and not _A_STATED_SCORE.match(str(result.get("reason")))
        return may_have_broken and bool(lacks_its_score)
    # Up to 0.118, llm-rubric names its assertion on a verdict and not on an error.
    has_rubric = any(assertion.get("type") == "llm-rubric" for assertion in _with_members(assertions))
    return failed_outright and has_rubric and "tokensUsed" in result


def _components(result: Record) -> Iterator[Record]:
    return filter(None, result.get("componentResults") or ())


def _with_parts(result: Record) -> Iterator[Record]:
    yield result
    for part in _components(result):
        yield from _with_parts(part)


def _with_members(assertions: Sequence[Record]) -> Iterator[Record]:
    for assertion in assertions:
        yield assertion
        yield from _with_members(assertion.get("assert") or ())


def _grading_of(result: Record, variables: Record) -> Grading:
    """What the verdict depends on. Each row's `testCase` has it, with `defaultTest` already merged in."""
    test = result.get("testCase") or {}
    assertions = test.get("assert") or []
    whole = {
        THRESHOLD: test.get("threshold"),
        TOTAL_WEIGHT: _total_weight(test),
        "scoring function": test.get("assertScoringFunction"),
    }
    options = test.get("options") or {}
    checks = list(_checks(assertions, options, variables, ()))
    # Old versions write no test case, but each result names its assertion.
    parts = _components(result.get("gradingResult") or {})
    declared = {check.name for check in checks}
    ran = [
        assertion
        for part in parts
        if (assertion := part.get("assertion")) and _name_of(assertion, variables) not in declared
    ]
    checks += _checks(ran, options, variables, ())
    # A script can return scores under names of its own, on which no verdict rests.
    columns = {column for check in checks for column in check.verdicts}
    extra = [name for name in result.get("namedScores") or () if f"checks.{name}" not in columns]
    return (
        Check(WHOLE_TEST, settings_of(whole), ("failureReason",)),
        *checks,
        *(Check(name, None, columns_of(name), counted=False) for name in extra),
    )


def _checks(assertions: list[Record], options: Record, variables: Record, sets: tuple[Record, ...]) -> Iterator[Check]:
    for assertion in assertions:
        if assertion.get("type") == _SET:
            yield from _checks(assertion.get("assert") or [], options, variables, (*sets, assertion))
            continue
        names = [name for part in (assertion, *sets) if (name := _name_of(part, variables))]
        counted = all(_weight(part) != 0 for part in (assertion, *sets))
        verdicts = [column for name in names for column in columns_of(name)]
        if counted:
            verdicts += ["score", "failureReason"]
        settings = _assertion_settings(assertion, options, variables) | _set_settings(sets)
        yield Check(names[0] if names else "assertion", settings_of(settings), tuple(verdicts), counted=counted)


def _assertion_settings(assertion: Record, options: Record, variables: Record) -> Record:
    settings = {key: value for key, value in assertion.items() if key not in _HANDLED_APART}
    settings[WEIGHT] = None if _weight(assertion) == 1 else _weight(assertion)
    settings["test's transform"] = options.get("transform") or options.get("postprocess")
    value = assertion.get("value")
    if not _asks_a_judge(assertion.get("type") or ""):
        return settings | {"value": _rendered(value, variables) if isinstance(value, str) else value}
    # A rubric stays unrendered: its variables may be what the system retrieved, which is free to change.
    return settings | {
        "value": value,
        JUDGE: judge_settings(assertion.get("provider") or options.get("provider")),
        "rubric prompt": assertion.get("rubricPrompt") or options.get("rubricPrompt"),
        "factuality scoring": options.get("factuality"),
    }


def _set_settings(sets: tuple[Record, ...]) -> Record:
    return {
        "assert-set's threshold": [part["threshold"] for part in sets if part.get("threshold") is not None],
        "assert-set's weight": [_weight(part) for part in sets if _weight(part) != 1],
        "assert-set's total weight": [total for part in sets if (total := _total_weight(part))],
        "assert-set's config": [part["config"] for part in sets if part.get("config")],
    }


def _weight(assertion: Record) -> float:
    weight: float | None = assertion.get("weight")
    return 1 if weight is None else weight


def _total_weight(test: Record) -> float | None:
    """A threshold applies to the weighted mean, which an added assertion can lift over it."""
    if test.get("threshold") is None:
        return None
    return sum(sorted(map(_weight, test.get("assert") or ())))


def _name_of(assertion: Record, variables: Record) -> str | None:
    """Its `metric`, or else its type. A set without a metric has no name."""
    name = assertion.get("metric") or (None if assertion.get("type") == _SET else assertion.get("type"))
    return name and _rendered(name, variables)


def columns_of(name: str) -> tuple[str, ...]:
    """The columns that depend on a check's verdict. Its named score is one: it is weighted, and often just 0 or 1."""
    return f"checks.{name}", f"namedScores.{name}"


def _asks_a_judge(kind: str) -> bool:
    return kind != _SET and not _NEEDS_NO_JUDGE.match(kind)


def _rendered(text: str, variables: Record) -> str:
    return _VARIABLE.sub(lambda match: str(variables.get(match[1], match[0])), text)
