"""Writes two synthetic 2,000-sample logs with Inspect itself, in both its formats."""

import sys
from pathlib import Path
from random import Random

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes

folder, random = Path(sys.argv[1]), Random(sys.argv[2])
samples = [
    Sample(f"Question {number}?", id=f"q{number}", target="yes", metadata={"group": number % 9, "critical": True})
    for number in range(2000)
]
for side in ("baseline", "candidate"):
    outputs = [ModelOutput.from_content("mock", random.choice(["yes ", "no "]) * 100) for _ in samples]
    for output in outputs:
        output.usage = ModelUsage()  # Without it, the mock model downloads a tokenizer.
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    (log,) = eval(Task(samples, scorer=includes()), model, log_dir=str(folder), display="none", log_realtime=False)
    for suffix in ("eval", "json"):
        write_eval_log(log, folder / f"{side}.{suffix}")
