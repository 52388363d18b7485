"""The samples files of lm-evaluation-harness."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from gate.base.problems import UnreadableError
from gate.readers.grading import ALL_CHECKS, Check, Grading, settings_of
from gate.readers.records import Record, without
from gate.readers.table import Table
from gate.readers.tools.adapting import add_checks, directions_by_name, tool_table, users_column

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
_TOOL_COLUMNS = "|".join((*_NOT_METRICS, ALL_CHECKS))
# `higher_is_better` is only in the summary file, so a metric's direction is known for lm-eval's own names alone.
_HIGHER_IS_BETTER = re.compile(
    r"(?:\w+_)?(?:acc|accuracy)(?:_norm|_mutual_info|_bytes|_all)?|exact_match\w*|em|f1|mcc|mc[12]|math_verify"
    r"|pass(?:@|_at_)\w+|bleu|chrf\+*|rouge\w*"
)
_LOWER_IS_BETTER = re.compile(
    r"(?:word_|byte_)?perplexity|bits_per_byte|brier_score|ter|wer|likelihood_diff|pct_(?:stereotype|invalid)"
    r"|perspective_api_toxicity_score"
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
    _number_filters(rows)
    metrics = {name for sample_scores in scores for name in sample_scores}
    directions = directions_by_name(metrics, higher=_HIGHER_IS_BETTER, lower=_LOWER_IS_BETTER)
    lower = [name for name, better in directions.items() if better == "lower"]
    verdict = add_checks(rows, [without(sample_scores, *lower) for sample_scores in scores], _MEANINGS)
    one_is_a_pass = all(directions.get(name) == "higher" for name in metrics)
    fields = {"ok": verdict if one_is_a_pass else None, "expected": "target", "answer": "filtered_resps"}
    table = tool_table(rows, f"{NAME} {container}", fields | _identity(rows), _TOOL_COLUMNS, _grading(rows, scores))
    return replace(table, facts={"tool": NAME}, directions=directions)


def _number_filters(rows: list[Record]) -> None:
    """Up to 0.4.5 no row names its filter. The documents are listed once for each, in the task's order."""
    if any("filter" in row for row in rows) or len({row["doc_id"] for row in rows}) == len(rows):
        return
    seen: Counter[object] = Counter()
    for row in rows:
        seen[row["doc_id"]] += 1
        row["filter"] = f"filter-{seen[row['doc_id']]}"


def _grading(rows: list[Record], scores: list[Record]) -> list[Grading]:
    # Sharing one check among the rows saves a seventh of the time on 20,000 of them.
    @cache
    def check(name: str, answer_filter: str | None, has_verdict: bool) -> Check:
        settings = settings_of({"filter": answer_filter}) if answer_filter else None
        return Check(name, settings, (f"checks.{name}", name), counted=has_verdict)

    return [
        tuple(check(name, row.get("filter"), name in row["checks"]) for name in sample_scores)
        for row, sample_scores in zip(rows, scores, strict=True)
    ]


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
