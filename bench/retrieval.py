"""Five measures of retrieval, against a script that calls pytrec_eval, and in each way of writing the ids."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import gate
from bench.measure import GATE, PEERS, Command, Row, heading, side_by_side

_QUESTIONS = 100_000
_DOCUMENTS = 1_000_000
_MEASURES = ("hit@10", "recall@10", "precision@10", "mrr@20", "ndcg@10")
_OFF = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
_POLICY = "".join(f'[scores."{name}"]\nmax_worse = 0.02\n' for name in _MEASURES)
_BY_KEY = '[columns]\nretrieved = { column = "retrieved_ids", key = "doc_id" }\n'

_Record = dict[str, Any]


def _graded(row: _Record) -> _Record:
    return row | {"relevant_ids": {name: 1 + place for place, name in enumerate(row["relevant_ids"])}}


def _as_objects(row: _Record) -> _Record:
    ranked = enumerate(row["retrieved_ids"], 1)
    return row | {"retrieved_ids": [{"doc_id": name, "score": round(1 / rank, 4)} for rank, name in ranked]}


def against_pytrec_eval(seed: int) -> Iterator[Row]:
    yield from heading("100,000 questions", "gate check", "pytrec_eval script", "speed-up")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for length in (10, 20):
            runs = _runs(seed, length)
            paths, check = _written(folder, runs)
            ours, theirs = side_by_side(check, [sys.executable, PEERS / "pytrec_script.py", *paths])
            if ours.code != theirs.code or not _agree(paths, folder / "policy.toml", json.loads(theirs.output)):
                raise RuntimeError(f"the gate and pytrec_eval disagree on lists of {length}")
            yield f"{length} ids each, JSON Lines", str(ours), str(theirs), f"{theirs.seconds / ours.seconds:.1f}x"
        for label, command in _other_ways(folder, runs):
            yield label, str(side_by_side(command, rounds=3)[0]), "", ""


def _other_ways(folder: Path, runs: list[list[_Record]]) -> Iterator[tuple[str, Command]]:
    yield "20 ids, `--format json`", [*_written(folder, runs)[1], "--format", "json"]
    yield "20 ids, CSV from pandas", _written(folder, runs, suffix="csv")[1]
    yield "20 ids, graded", _written(folder, runs, _graded)[1]
    yield "20 objects with a key", _written(folder, runs, _as_objects, columns=_BY_KEY)[1]
    yield "20 objects with a key, CSV from pandas", _written(folder, runs, _as_objects, "csv", _BY_KEY)[1]


def _runs(seed: int, length: int) -> list[list[_Record]]:
    """Each question has one to three relevant ids, and each run finds about half of them."""
    random = np.random.default_rng(seed)
    # Each question draws from a pool of its own, so that no list repeats an id.
    pools = random.integers(1, 1_000, (_QUESTIONS, 2 * length)).cumsum(axis=1)
    pools += random.integers(_DOCUMENTS, size=(_QUESTIONS, 1))
    relevant = [pool[:size] for pool, size in zip(pools.tolist(), random.integers(1, 4, _QUESTIONS), strict=True)]
    runs = []
    for _ in range(2):
        retrieved = random.permuted(pools, axis=1)[:, :length].tolist()
        rows = [
            {"id": f"q{row}", "retrieved_ids": _named(retrieved[row]), "relevant_ids": _named(relevant[row])}
            for row in random.permutation(_QUESTIONS).tolist()
        ]
        runs.append(rows)
    return runs


def _named(numbers: list[int]) -> list[str]:
    return [f"doc-{number}" for number in numbers]


def _written(
    folder: Path,
    runs: list[list[_Record]],
    respell: Callable[[_Record], _Record] = dict,
    suffix: str = "jsonl",
    columns: str = "",
) -> tuple[list[Path], Command]:
    """The files, and the command that checks them."""
    paths = [folder / f"{side}.{suffix}" for side in ("baseline", "candidate")]
    for path, rows in zip(paths, runs, strict=True):
        if suffix == "csv":
            pd.DataFrame(map(respell, rows)).to_csv(path, index=False)
        else:
            path.write_text("".join(json.dumps(respell(row)) + "\n" for row in rows))
    (folder / "policy.toml").write_text(_OFF + columns + _POLICY)
    return paths, [GATE, "check", *paths, "--policy", folder / "policy.toml"]


def _agree(paths: list[Path], policy: Path, means: dict[str, list[float]]) -> bool:
    measures = gate.compare(paths[0], paths[1], policy).measures
    return all(
        math.isclose(ours, theirs, abs_tol=1e-9)
        for name in _MEASURES
        for ours, theirs in zip((measures[name].base, measures[name].candidate), means[name], strict=True)
    )
