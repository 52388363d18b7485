"""A confirmed setup, and the files that it holds for."""

from dataclasses import dataclass, field, replace

from gate.pairing.inventory import Role
from gate.policy.model import Policy
from gate.runs.contents import Kind
from gate.setup.choices import Setup, policy_of
from gate.setup.layout import Files, Layout
from gate.setup.survey import Survey, Surveyed


@dataclass(frozen=True)
class Mark:
    """What tells one comparison's files from another's."""

    start: str
    runs: frozenset[str | None]
    columns: frozenset[str]
    question_set: str | None

    @classmethod
    def of(cls, files: Files) -> "Mark":
        runs = [file for file in (files.base, files.candidate) if file]
        tables = [table for file in runs if file.table for table in file.table.tables]
        return cls(
            files.policy.fingerprint,
            frozenset(file.sha256 for file in runs),
            frozenset(name for table in tables for name in table.data.column_names),
            files.questions.sha256 if files.questions else None,
        )


@dataclass(frozen=True, eq=False)
class Confirmed:
    policy: Policy
    mark: Mark
    layout: Layout | None
    setup: Setup | None = None
    """None where only the rows were chosen, and no form was filled in."""
    shapes: dict[str, object] = field(default_factory=dict)

    def holds_for(self, files: Files) -> bool:
        """The same baseline, policy file and columns, with any candidate."""
        is_alike = replace(Mark.of(files), runs=self.mark.runs) == self.mark
        return is_alike and files.base.sha256 in self.mark.runs and not files.policy.problem

    def resumed(self, proposal: Setup) -> Setup:
        """For files that it holds for. A column that was left alone may need a role beside another candidate."""
        if self.setup is None:
            return proposal
        kept = {
            name: use
            for name, use in self.setup.uses.items()
            if name in proposal.uses and not (use.role == Role.SHOWN and proposal.uses[name].role in (None, "leak"))
        }
        return replace(self.setup, uses={**proposal.uses, **kept})

    def offered_to(self, survey: Survey, proposal: Setup) -> Setup:
        """For other files. A limit or a test carries over only to a column that holds the same kind of values."""
        if self.setup is None:
            return proposal
        uses = dict(proposal.uses)
        for name in uses.keys() & self.setup.uses.keys():
            earlier = self.setup.uses[name]
            if earlier.role == Role.SHOWN or earlier == uses[name]:
                continue
            if _shape(survey.columns[name]) == self.shapes[name]:
                uses[name] = replace(earlier, why="as in your last setup")
            else:
                uses[name] = replace(uses[name], why="its values differ from last time, so nothing is carried over")
        return replace(proposal, uses=uses, tolerates_noise=self.setup.tolerates_noise)


def confirm(files: Files, layout: Layout | None, survey: Survey, setup: Setup) -> Confirmed:
    shapes = {name: _shape(survey.columns[name]) for name, use in setup.uses.items() if use.role != Role.SHOWN}
    return Confirmed(policy_of(survey, setup), Mark.of(files), layout, setup, shapes)


def _shape(column: Surveyed) -> object:
    is_a_measure = column.profile.kind == Kind.NUMBER and column.use.role not in ("id", "latency", "trial")
    return column.profile.kind, column.profile.scale if is_a_measure else None
