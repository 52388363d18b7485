"""A lab case: two small synthetic runs and a policy, which the gate judges like any other files."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gate.judge.decision import Decision
from gate.judge.engine import decide
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.readers.inputs import load_bytes

Rows = Sequence[Mapping[str, object]]
"""One row for each question, with only the columns that the case is about."""

_OTHER_COLUMNS = {"group": "A", "critical": False, "ok": True, "leak": False, "latency_ms": 100}


@dataclass(frozen=True, kw_only=True)
class Case:
    files: Mapping[str, bytes]
    decision: Decision

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(f"synthetic-lab-case/{name}", content)
        return buffer.getvalue()


def judged(base: Rows, candidate: Rows, policy: Policy) -> Case:
    """The gate reads the very bytes that download, so that `gate check` cannot say otherwise."""
    files = {
        "baseline.csv": _sheet(base, "synthetic baseline"),
        "candidate.csv": _sheet(candidate, "synthetic candidate"),
        "policy.toml": to_toml(replace(policy, name="Synthetic case from the Exactness lab")).encode(),
    }
    before, after = (load_bytes(name, files[name]) for name in ("baseline.csv", "candidate.csv"))
    decision = decide(before, after, parse_policy(files["policy.toml"]))
    if decision.figures is None:
        raise ValueError(f"The gate would not compare these runs. {decision.headline}")
    return Case(files=files, decision=decision)


def _sheet(rows: Rows, model: str) -> bytes:
    # The model column keeps two equal runs from being refused as one file given twice.
    filled = [{"id": number, **_OTHER_COLUMNS, **row, "model": model} for number, row in enumerate(rows, 1)]
    lines = [",".join(filled[0]), *(",".join(map(str, row.values())) for row in filled)]
    return "\n".join([*lines, ""]).encode()
