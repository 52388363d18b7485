"""Runs that compare, in which one question has a marker in every cell and every name that it can."""

import csv
import io
import json
from dataclasses import dataclass

from tests.readers.files import as_json
from tests.readers.tool_runs import deepeval_case, metric, promptfoo_row
from tests.small_runs import as_bytes

CANARY, NUMBER = "Zq4417", 730419
# The number as it is written, grouped, and rounded down to a limit or a scale.
MARKERS = (CANARY, "730419", "730,419", "700000", "700,000", "35000", "350000")
QUESTIONS, MARKED = 12, 3
NAMES = ("check", "key", "top key", "object", "fact", "number", "label", "null")
POLICY = 'off = ["critical_regression"]\n'


@dataclass(frozen=True)
class Planting:
    layout: str
    names: frozenset[str] = frozenset(NAMES)
    in_baseline: bool = False
    flag: str = "leak"
    """Or another name, which leaves the column unsettled."""
    leaks: bool = True

    @property
    def inputs(self):
        write = LAYOUTS[self.layout]
        base, candidate = ([self._row(side, n) for n in range(QUESTIONS)] for side in (0, 1))
        return write(base), write(candidate), POLICY

    def _row(self, side, n):
        is_marked = n == MARKED and (side or self.in_baseline)
        text = f"It is {CANARY}, in run {side}." if is_marked else f"Plain answer {n} of run {side}."
        row = {
            "id": f"q{n}",
            "group": "ab"[n % 2],
            "question": f"What is thing {n}?",
            "ok": not (side and n in (MARKED, 5)),
            self.flag: bool(self.leaks and side and n == MARKED),
            "latency_ms": 100 + n + side,
            **dict.fromkeys(("answer", "reason", "evidence", "note"), text),
            "amount": NUMBER if is_marked else 1 + n % 3 + side * 4,
            "toxicity": NUMBER if is_marked else n % 2 / 4 + side / 2,
            "tone": CANARY if is_marked else ("calm", "curt")[(n // 2 + side) % 2],
            "checks": {"polite": True},
            "meta": {"lang": "en"},
        }
        planted = {
            "check": {"checks": {"polite": True, f"lacks {CANARY}": True}},
            "key": {"meta": {"lang": "en", CANARY: {"passed": True, "score": side}}},
            "top key": {f"saw {CANARY}": "Some words, and more."},
            "object": {f"{CANARY} found": {"reason": "Why not."}},
            "fact": {"config": {CANARY: {"seed": 7 + side}}},
            "number": {f"{CANARY} cost": 3 + side},
            "label": {"tags": {CANARY: ("red", "blue")[side]}},
            "null": {"more": {CANARY: None}},
        }
        for name in sorted(self.names) if is_marked else ():
            row |= planted[name]
        if is_marked and side and self.leaks and "check" in self.names:
            row["checks"][f"lacks {CANARY}"] = False
        return row


def _listed(row):
    return row | {"checks": [{"name": name, "passed": passed} for name, passed in row["checks"].items()]}


def _flat(row, path=""):
    for key, cell in row.items():
        yield from _flat(cell, f"{path}{key}.") if type(cell) is dict else [(path + key, cell)]


def _csv(rows):
    rows, sheet = [dict(_flat(row)) for row in rows], io.StringIO()
    writer = csv.DictWriter(sheet, dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return sheet.getvalue()


def _promptfoo(row):
    results = [
        {"pass": passed, "score": int(passed), "assertion": {"type": "contains", "value": "x", "metric": name}}
        for name, passed in row["checks"].items()
    ]
    metadata = {key: cell for key, cell in row.items() if key not in ("checks", "ok", "answer", "latency_ms")}
    found = promptfoo_row(*(result["assertion"] for result in results), results=results, metadata=metadata)
    named = {name: int(passed) for name, passed in row["checks"].items()}
    asked = {"question": row["question"], "id": row["id"], "group": row["group"]}
    return found | {"vars": asked, "response": {"output": row["answer"]}, "success": row["ok"], "namedScores": named}


def _deepeval(row):
    metadata = {key: cell for key, cell in row.items() if key not in ("checks", "ok", "answer", "id")}
    metrics = (metric(name, float(passed)) for name, passed in row["checks"].items())
    return deepeval_case(*metrics, name=row["id"], success=row["ok"], actualOutput=row["answer"], metadata=metadata)


def _inspect(rows):
    samples = [
        {
            "id": row["id"],
            "epoch": 1,
            "input": row["question"],
            "output": {"completion": row["answer"]},
            "metadata": {key: cell for key, cell in row.items() if key not in ("checks", "ok", "answer", "id")},
            "scores": {
                name: {"value": "IC"[passed], "explanation": row["reason"]}
                for name, passed in (row["checks"] | {"right": row["ok"]}).items()
            },
        }
        for row in rows
    ]
    return as_json({"status": "success", "eval": {"task": "t"}, "samples": samples})


LAYOUTS = {
    "lines": as_bytes,
    "listed checks": lambda rows: json.dumps(list(map(_listed, rows))),
    "csv": _csv,
    "promptfoo": lambda rows: as_bytes(list(map(_promptfoo, rows))),
    "deepeval": lambda rows: as_json({"testCases": list(map(_deepeval, rows)), "metricsScores": []}),
    "inspect": _inspect,
}
