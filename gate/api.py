"""`gate.compare`: the engine's decision, with what a notebook wants of it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from gate.judge import engine
from gate.judge.decision import Decision
from gate.judge.engine import FilePath, RunLike
from gate.policy.model import Policy

if TYPE_CHECKING:
    import pandas as pd


class NotebookDecision(Decision):
    """Both views import what they need when asked, so that a script which only wants the verdict starts quickly."""

    def to_frame(self) -> "pd.DataFrame":
        """One row for each question, with both runs' results, latencies and scores. It holds no answers."""
        from gate.explore.question_list import question_frame

        return question_frame(self.shown)

    def _repr_html_(self) -> str:
        from gate.present import markup
        from gate.present.banner import banner
        from gate.present.changes import measures_table

        measures = markup.table(measures_table(self.measures.values())) if self.measures else None
        return str(markup.tag("div", markup.stylesheet(), banner(self), measures))


def compare(
    base: RunLike,
    candidate: "RunLike | None" = None,
    policy: Policy | FilePath | Mapping[str, Any] | None = None,
    *,
    questions: "RunLike | None" = None,
    reviews: "RunLike | None" = None,
) -> NotebookDecision:
    """Judge a candidate run against a baseline. Bad input gives an undecided result with problems, not an error.

    With no candidate, `base` holds both runs. The policy is a path, or a dict in the shape of the policy file.
    """
    decision = engine.compare(base, candidate, policy, questions=questions, reviews=reviews)
    return NotebookDecision(**{field.name: getattr(decision, field.name) for field in fields(decision)})
