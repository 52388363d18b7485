"""The paired table as a DataFrame."""

import numpy as np
import pandas as pd

from gate.base.measures import LATENCY
from gate.explore.latency import Distribution
from gate.explore.question_list import QuestionList
from gate.measure.figures import Figures


def question_frame(figures: Figures | None) -> pd.DataFrame:
    """In reading order. With trials, each value is the question's mean."""
    if figures is None:
        return pd.DataFrame(columns=["id", "group", "critical", "change"])
    paired, questions = figures.paired, QuestionList(figures.paired)
    columns: dict[str, object] = {
        "id": paired.ids.to_pandas(),
        "group": pd.Categorical.from_codes(paired.group, pd.Index(paired.group_names)),
        "critical": questions.critical,
        "change": questions.summary(np.arange(len(paired)))["change"],
    }
    for side, passes in zip(paired.sides, (paired.base_passes, paired.candidate_passes), strict=True):
        if paired.has_pass_rates:
            columns[f"{side.role}_ok"] = passes / paired.trials
        if LATENCY in side.values:
            name = "latency_ms" if side.latency_unit else "latency"
            columns[f"{side.role}_{name}"] = Distribution(figures, side).per_question
    for measure, pair in paired.scores.items():
        name = f"{measure.name}_score" if f"base_{measure.name}" in columns else measure.name
        columns |= {f"base_{name}": pair.base.means, f"candidate_{name}": pair.candidate.means}
    return pd.DataFrame(columns).iloc[questions.order].reset_index(drop=True)
