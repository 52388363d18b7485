"""Inputs that could be slow, each against its easy twin."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.inputs import ASCII, CHINESE, Shape, files, frames, scores, write
from bench.measure import GATE, Command, Row, heading, side_by_side


def against_twins(seed: int) -> Iterator[Row]:
    yield from heading("work", "against", "times", "ratio")
    plain, trials = Shape(100_000, "csv"), Shape(10_000, groups=100, trials=6)
    answers = replace(plain, answer_bytes=1_000, words=ASCII)
    twins = {
        ("10,000 questions in 100 groups, 3 to 10 trials", "6 trials each"): (
            replace(trials, trials=10, uneven=True),
            trials,
        ),
        ("100,000 Chinese 1 KB answers, CSV", "ASCII ones"): (replace(answers, words=CHINESE), answers),
        ("100,000 questions, five continuous scores shown", "no scores"): (replace(plain, scores=5), plain),
    }
    for names, (hard, easy) in twins.items():
        with files(hard, seed) as first, files(easy, seed) as second:
            yield _row(*names, [GATE, "check", *first], [GATE, "check", *second])
    with files(replace(plain, scores=5), seed) as scored, files(plain, seed) as paths:
        policy = scored[0].with_name("policy.toml")
        policy.write_text(
            "".join(f'[scores.s{n}]\nbetter = "higher"\nmax_worse = 0.05\nalpha = 0.05\n' for n in range(5))
        )
        yield _row(
            "the same, judged", "no scores", [GATE, "check", *scored, "--policy", policy], [GATE, "check", *paths]
        )
    with files(Shape(100_000, groups=10_000), seed) as paths:
        text: Command = [GATE, "check", *paths]
        for name in ("markdown", "html"):
            yield _row(f"a {name} report of 10,000 groups", "the text report", [*text, "--format", name], text)


def kinds_of_score(seed: int) -> Iterator[Row]:
    """The same work on whole grades, on two decimals and on six."""
    yield from heading("work", "whole grades", "two decimals", "six decimals", "slowest / quickest")
    for work, shape, candidates in (
        ("`gate check`, 30 scores, 20,000 questions in 10 groups", Shape(20_000, "csv", groups=10, scores=30), 1),
        ("the same in 200 groups", Shape(20_000, "csv", groups=200, scores=30), 1),
        ("`gate rank`, 100 candidates, 3 scores, 5,000 questions", Shape(5_000, "csv", groups=10, scores=3), 100),
    ):
        with TemporaryDirectory() as folder:
            commands = [
                _on_scores(replace(shape, decimals=decimals), candidates, Path(folder, str(decimals)), seed)
                for decimals in (0, 2, 6)
            ]
            times = [timing.seconds for timing in side_by_side(*commands, rounds=3)]
        yield work, *(f"{seconds:.2f} s" for seconds in times), f"{max(times) / min(times):.2f}x"


def _on_scores(shape: Shape, candidates: int, folder: Path, seed: int) -> Command:
    folder.mkdir()
    (base, candidate), random = frames(shape, seed), np.random.default_rng(seed)
    names = [f"s{number}" for number in range(shape.scores)]
    paths = [folder / f"{number}.csv" for number in range(candidates + 1)]
    write(base, paths[0])
    for path in paths[1:]:
        write(candidate.assign(**{name: scores(random, len(base), shape.decimals) for name in names}), path)
    policy = folder / "policy.toml"
    policy.write_text("".join(f'[scores.{name}]\nbetter = "higher"\nalpha = 0.05\n' for name in names))
    return [GATE, "check" if candidates == 1 else "rank", *paths, "--policy", policy]


def _row(work: str, twin: str, hard: Command, easy: Command) -> Row:
    slow, quick = side_by_side(hard, easy, rounds=9)
    return work, twin, f"{slow.seconds:.2f} s, {quick.seconds:.2f} s", f"{slow.seconds / quick.seconds:.2f}x"
