"""Timing whole commands side by side."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]
Row = Sequence[str]

GATE = Path(sys.executable).with_name("gate")
PEERS = Path(__file__).parent / "peers"
PEER_BIN = Path(__file__).parents[1] / ".bench" / "peers" / "bin"

# A child's peak memory starts from its parent's, so a small process launches it.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(json.dumps([seconds, peak, done.returncode, done.stdout[:2000], done.stderr[-2000:]]))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    code: int
    output: str
    errors: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def once(command: Command) -> Timing:
    launched = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], capture_output=True, check=True)
    return Timing(*json.loads(launched.stdout))


def side_by_side(*commands: Command, rounds: int = 5) -> list[Timing]:
    """Each command's median, taking turns so that they meet the same machine."""
    turns = [[once(command) for command in commands] for _ in range(rounds)]
    for timing in turns[0]:
        if timing.code not in (0, 1) or "Traceback" in timing.errors:
            raise RuntimeError(timing.output + timing.errors)
    return [
        Timing(median(t.seconds for t in runs), median(t.megabytes for t in runs), runs[0].code, runs[0].output, "")
        for runs in zip(*turns, strict=True)
    ]


def heading(*names: str) -> list[Row]:
    return [names, ["---"] * len(names)]
