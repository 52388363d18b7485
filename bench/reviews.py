"""A check under a standing reviews file, against one without."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from bench.inputs import Shape, frames, write
from bench.measure import GATE, Command, Row, heading, side_by_side


def standing(seed: int) -> Iterator[Row]:
    yield from heading("a review of every answer", "with reviews", "without", "ratio")
    for questions, answer_bytes in ((1_000, 1_000), (100_000, 200), (100_000, 1_000)):
        with TemporaryDirectory() as folder:
            paths = write_reviewed(Shape(questions, answer_bytes=answer_bytes), seed, Path(folder))
            plain: Command = [GATE, "check", *paths[:2]]
            slow, quick = side_by_side([*plain, "--reviews", paths[2]], plain, rounds=5)
        work = f"{questions:,} questions, answers of {answer_bytes:,} bytes"
        yield work, f"{slow.seconds:.2f} s", f"{quick.seconds:.2f} s", f"{slow.seconds / quick.seconds:.2f}x"


def write_reviewed(shape: Shape, seed: int, folder: Path) -> list[Path]:
    """The runs share no answer, and one review in twenty corrects the judge."""
    paths = [folder / name for name in ("baseline.jsonl", "candidate.jsonl", "reviews.csv")]
    runs = [run.assign(question="How do I get to " + run["id"] + "?") for run in frames(shape, seed)]
    candidate, is_corrected = runs[1], np.random.default_rng(seed).random(shape.questions) < 0.05
    reviews = pd.DataFrame({"side": "candidate", "sha256": _hashed("an earlier run"), "id": candidate["id"]}).assign(
        field="ok",
        value=candidate["ok"] ^ is_corrected,
        reviewer="QA",
        answer_sha256=candidate["answer"].str.strip().map(_hashed),
        rubric_sha256=(candidate["question"] + "\n\n").map(_hashed),
    )
    for table, path in zip([*runs, reviews], paths, strict=True):
        write(table, path)
    return paths


def _hashed(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
