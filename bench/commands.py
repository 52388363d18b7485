"""The command line and Python, against peers."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import gate
from bench.inputs import Shape, files, frames, write
from bench.measure import GATE, PEER_BIN, PEERS, Command, Row, heading, side_by_side
from gate.reports import SUFFIXES

SHAPES = (
    *(Shape(size, format_name) for format_name in ("jsonl", "csv") for size in (1_000, 100_000, 1_000_000)),
    *(Shape(size, answer_bytes=1_000) for size in (1_000, 100_000, 1_000_000)),
    Shape(100_000, "csv", answer_bytes=1_000),
    Shape(500, answer_bytes=100_000),
    Shape(1_000_000, all_regress=True),
    Shape(1_000_000, groups=2_000),
    Shape(100_000, trials=10),
    *(Shape(1_000_000, format_name) for format_name in ("json", "parquet", "csv.gz")),
    Shape(100_000, "xlsx"),
)


def against_pandas(seed: int) -> Iterator[Row]:
    yield from heading("input", "gate check", "pandas script", "speed-up")
    for shape in SHAPES:
        with files(shape, seed) as paths:
            ours, theirs = side_by_side([GATE, "check", *paths], [sys.executable, PEERS / "pandas_script.py", *paths])
        if ours.code != theirs.code:
            raise RuntimeError(f"the verdicts differ on {shape}")
        yield str(shape), str(ours), str(theirs), f"{theirs.seconds / ours.seconds:.1f}x"


def against_peers(seed: int) -> Iterator[Row]:
    yield from heading("input", "gate check", "peer", "its time", "ours / theirs", "speed-up")

    def row(label: str, peer: str, paths: list[Path], command: Command, rounds: int = 3) -> Row:
        ours, theirs = side_by_side([GATE, "check", *paths], command, rounds=rounds)
        ratio = ours.seconds / theirs.seconds
        return label, str(ours), peer, str(theirs), f"{ratio:.2f}", f"{1 / ratio:.1f}x"

    with files(shape := Shape(1_000), seed) as paths:
        yield row(str(shape), "`import pandas`", paths, [sys.executable, "-c", "import pandas"], 9)
    for size, rounds in ((1_000, 15), (100_000, 3)):
        shape = Shape(size, answer_bytes=1_000)
        with files(shape, seed) as paths, files(Shape(size, "evalproof.json", 1_000), seed) as theirs:
            evalproof: Command = [PEER_BIN / "evalproof", "compare", *theirs, "--metric=ok"]
            yield row(str(shape), "`evalproof compare`", paths, evalproof, rounds)
    with TemporaryDirectory() as folder:
        subprocess.run([PEER_BIN / "python", PEERS / "inspect_logs.py", folder, str(seed)], check=True)
        reader = "import sys; from inspect_ai.log import read_eval_log; list(map(read_eval_log, sys.argv[1:]))"
        for suffix in ("eval", "json"):
            paths = [Path(folder, f"{side}.{suffix}") for side in ("baseline", "candidate")]
            command: Command = [PEER_BIN / "python", "-c", reader, *paths]
            yield row(f"2,000 Inspect samples, .{suffix}", "`read_eval_log`", paths, command)


def _seconds(work: Callable[[], object]) -> str:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{median(times):.3f} s"


def features(seed: int) -> Iterator[Row]:
    sizes = (1_000, 100_000, 1_000_000)
    columns = [dict(_features(Shape(size), seed)) for size in sizes]
    yield from heading("work", *(f"{size:,} questions" for size in sizes))
    yield from ([name, *(column[name] for column in columns)] for name in columns[0])


def _features(shape: Shape, seed: int) -> Iterator[tuple[str, str]]:
    base, candidate = frames(shape, seed)
    yield "`gate.compare`, DataFrames", _seconds(partial(gate.compare, base, candidate))
    results = ["ok", "leak", "latency_ms"]
    sides = (run.sort_values("id")[results].to_dict("records") for run in (base, candidate))
    asked = base.sort_values("id")[["id", "group", "critical"]].to_dict("records")
    rows = [
        {**{str(key): value for key, value in question.items()}, "base": before, "candidate": after}
        for question, before, after in zip(asked, *sides, strict=True)
    ]
    yield "`gate.evaluate`", _seconds(partial(gate.evaluate, rows, sorted(set(base["group"]))))
    with files(shape, seed) as (first, second):
        yield "`gate.compare`, files", _seconds(partial(gate.compare, first, second))
        for name, suffix in SUFFIXES.items():
            command: Command = [GATE, "check", first, second, "--output", first.with_name(f"report{suffix}")]
            yield f"`gate check`, {name} report", f"{side_by_side(command, rounds=3)[0].seconds:.2f} s"
        others: list[Command] = [
            [GATE, "verify", first.with_name("report.json"), first, second],
            [GATE, "init", first, second],
        ]
        for name, timing in zip(("verify", "init"), side_by_side(*others, rounds=3), strict=True):
            yield f"`gate {name}`", f"{timing.seconds:.2f} s"


def ranking(seed: int) -> Iterator[Row]:
    yield from heading("100,000 questions", "20 `gate check` calls", "`gate rank`, 2", "`gate rank`, 20", "ratio")
    base, candidate = frames(Shape(100_000), seed)
    for suffix in ("csv", "jsonl"):
        with TemporaryDirectory() as folder:
            first, *others = (Path(folder, f"{number}.{suffix}") for number in range(21))
            write(base, first)
            for number, path in enumerate(others):
                shuffled = candidate.sample(frac=1, random_state=number)
                write(shuffled.assign(ok=shuffled["ok"] ^ (shuffled.index % 100 == number)), path)
            ranks: list[Command] = [[GATE, "rank", first, *others[:size]] for size in (2, 20)]
            singly: list[Command] = [[GATE, "check", first, other] for other in others]
            few, every, *checks = side_by_side(*ranks, *singly, rounds=3)
        total, peak = sum(check.seconds for check in checks), max(check.megabytes for check in checks)
        yield suffix, f"{total:.2f} s, {peak:,.0f} MB", str(few), str(every), f"{every.seconds / total:.2f}"
