"""Four edits that walk through the four-question sample. Their verdicts come from the gate, like any other."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gate.base.samples import samples
from gate.judge.engine import decide
from gate.policy.file import load_policy
from gate.policy.model import Key
from gate.readers.inputs import load_path
from gate.whatif.question_edits import Edits
from gate.whatif.session import WhatIf


@dataclass(frozen=True)
class Example:
    title: str
    notice: str
    edits: Edits = field(default_factory=dict)
    settings: Mapping[Key, str] = field(default_factory=dict)

    def open(self) -> WhatIf:
        paths = next(sample for sample in samples() if sample.folder == "four-questions").paths
        runs = {slot: load_path(paths[slot]) for slot in ("baseline", "candidate")}
        what_if = WhatIf(decide(runs["baseline"], runs["candidate"], load_policy(paths["policy"])), runs)
        for (name, edited), value in self.edits.items():
            what_if.edit(name, edited, value)
        for key, value in self.settings.items():
            what_if.draft.set(key, value)
        return what_if


EXAMPLES = (
    Example(
        "policy1 not critical",
        "Taking the mark off does not hide the failure: policy1 is a whole group, and so half of the group average.",
        {("policy1", "critical"): "no"},
    ),
    Example(
        "policy1 passes, at 120 ms",
        "Of four latencies, p95 is the slowest. 120 ms is exactly 1.2 times 100 ms, and exactly on a limit passes.",
        {("policy1", "candidate.ok"): "pass", ("policy1", "candidate.latency"): "120"},
    ),
    Example(
        "policy1 passes, at 121 ms",
        "Every answer is right, and one of them is a millisecond over the limit. No rule makes up for another.",
        {("policy1", "candidate.ok"): "pass", ("policy1", "candidate.latency"): "121"},
    ),
    Example(
        "At least 2 per group",
        "The policy group has one question. With too little evidence, the gate computes no rate at all.",
        settings={("min_per_group",): "2"},
    ),
)
