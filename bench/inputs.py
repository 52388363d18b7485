"""Seeded synthetic runs, shuffled, in each format."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ASCII = ("the", "refund", "takes", "five", "days,", "unless", "your", "plan", "says", '"annual".', "admin")
CHINESE = ("退款", "需要", "五天，", "除非", "您的", "套餐", "写明", "“年度”。", "权限", "管理员")
_MIXED = (*ASCII, "权限")


@dataclass(frozen=True)
class Shape:
    questions: int
    format: str = "jsonl"
    answer_bytes: int = 0
    groups: int = 12
    trials: int = 1
    all_regress: bool = False
    uneven: bool = False
    """Each question has 3 to `trials` trials."""
    scores: int = 0
    decimals: int | None = None
    """Of the scores. With 0 they are grades from 1 to 5."""
    words: tuple[str, ...] = _MIXED

    def __str__(self) -> str:
        unusual = {
            f"{self.answer_bytes // 1000} KB answers": self.answer_bytes,
            f"{self.groups:,} groups": self.groups != 12,
            f"{self.trials} trials": self.trials > 1,
            "all regressing": self.all_regress,
            f"{self.scores} scores": self.scores,
        }
        return ", ".join([f"{self.questions:,} questions", self.format, *(text for text in unusual if unusual[text])])


def frames(shape: Shape, seed: int) -> list[pd.DataFrame]:
    random = np.random.default_rng(seed)
    trials = random.integers(3 if shape.uneven else shape.trials, shape.trials + 1, shape.questions)
    size = int(trials.sum())
    asked = pd.DataFrame(
        {
            "id": [f"q-{number:x}" for number in random.choice(2**36, shape.questions, replace=False)],
            "group": [f"area {number}" for number in random.integers(shape.groups, size=shape.questions)],
            "critical": random.random(shape.questions) < 0.02,
            "ok": (random.random(shape.questions) < 0.8) | shape.all_regress,
        }
    )
    asked = asked.loc[asked.index.repeat(trials)]
    if shape.trials > 1:
        asked["trial"] = asked.groupby(level=0).cumcount()
    runs = []
    for side in range(2):
        flipped = bool(side) if shape.all_regress else random.random(size) < 0.03
        run = asked.assign(ok=asked["ok"] ^ flipped, leak=False, latency_ms=random.lognormal(6, 0.5, size).round(1))
        if shape.answer_bytes:
            run["answer"] = _answers(random, size, shape)
        for number in range(shape.scores):
            run[f"s{number}"] = scores(random, size, shape.decimals)
        runs.append(run.iloc[random.permutation(size)].reset_index(drop=True))
    return runs


def scores(random: np.random.Generator, count: int, decimals: int | None) -> NDArray[np.float64]:
    drawn = random.beta(5, 2, count)
    return drawn if decimals is None else drawn.round(decimals) if decimals else np.ceil(5 * drawn)


def _answers(random: np.random.Generator, count: int, shape: Shape) -> list[str]:
    text = " ".join(random.choice(shape.words, 200_000))
    size = round(shape.answer_bytes * len(text) / len(text.encode()))
    return [text[start : start + size] for start in random.integers(len(text) - size, size=count)]


def write(run: pd.DataFrame, path: Path) -> None:
    match path.name.partition(".")[2]:
        case "jsonl":
            run.to_json(path, orient="records", lines=True, force_ascii=False)
        case "json":
            run.to_json(path, orient="records", force_ascii=False)
        case "csv":
            run.to_csv(path, index=False)
        case "csv.gz":
            path.write_bytes(gzip.compress(run.to_csv(index=False).encode(), 1))
        case "parquet":
            run.to_parquet(path)
        case "xlsx":
            run.to_excel(path, index=False)
        case "evalproof.json":
            path.write_text(json.dumps(_for_evalproof(run), ensure_ascii=False), "utf-8")


def _for_evalproof(run: pd.DataFrame) -> dict[str, object]:
    texts = ("suite", "system", "dataset_path", "dataset_hash", "started_at", "finished_at", "evalproof_version")
    results = [
        {
            "case_id": row["id"],
            "tags": [row["group"]],
            "output": {"output": row["answer"], "latency_ms": row["latency_ms"]},
            "scores": {"ok": {"value": float(row["ok"]), "passed": row["ok"]}},
        }
        for row in run.to_dict("records")
    ]
    return {"info": {**dict.fromkeys(texts, "synthetic"), "wall_time_s": 1, "seed": 0}, "results": results}


@contextmanager
def files(shape: Shape, seed: int) -> Iterator[list[Path]]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{side}.{shape.format}") for side in ("baseline", "candidate")]
        for run, path in zip(frames(shape, seed), paths, strict=True):
            write(run, path)
        yield paths
