"""The paired table as a DataFrame."""

import numpy as np
import pandas as pd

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
    for measure, pair in paired.measures.items():
        name = "latency_ms" if measure.kind == "latency" and figures.latency_unit else measure.name
        name = f"{name}_score" if f"base_{name}" in columns else name
        columns |= {f"base_{name}": pair.base.means, f"candidate_{name}": pair.candidate.means}
    return pd.DataFrame(columns).iloc[questions.order].reset_index(drop=True)
