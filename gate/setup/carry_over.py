"""When a comparison needs a setup, and how a confirmed one carries over: to other files, and in a link."""

import zlib
from base64 import b64decode, urlsafe_b64encode
from dataclasses import dataclass, field, replace

from gate.base.limits import MAX_POLICY_BYTES
from gate.base.problems import Problem
from gate.judge.decision import Decision
from gate.judge.open_changes import CLEAR_CHANGE
from gate.pairing.inventory import Role
from gate.policy.changes import by_direction, differences
from gate.policy.file import parse_policy_file, to_toml
from gate.policy.model import Policy
from gate.runs.contents import Kind
from gate.setup.choices import Setup, policy_of
from gate.setup.layout import Files, Layout
from gate.setup.survey import Survey, Surveyed

_ABOUT_A_ROLE = ("unread_sheet", "unread_list", "one_run", "unknown_column")

# Signing in keeps the whole link in a cookie, which holds 4,096 bytes.
MOST_LINK_CHARACTERS = 2_500
TOO_LONG = "too-long"
"""Stands for a setup that does not fit, so that its link gives no verdict, rather than one under another policy."""


def is_for_setup(problem: Problem) -> bool:
    """Not a clear change, though a setup can settle one: the reader should see that evidence before any form."""
    return (bool(problem.policy_lines) or problem.kind in _ABOUT_A_ROLE) and problem.kind != CLEAR_CHANGE


def needs_setup(decision: Decision) -> bool:
    """An invalid policy is corrected first, since a setup starts from it."""
    is_unsettled = any(map(is_for_setup, decision.problems)) or any(rule.absent for rule in decision.rules)
    return is_unsettled and decision.policy.problem is None


def waits_for_setup(decision: Decision) -> bool:
    """It needs a setup, and has nothing to show until it has one."""
    return needs_setup(decision) and decision.shown is None and decision.verdict == "undecided"


# To other files


@dataclass(frozen=True)
class Mark:
    """What tells one comparison's files from another's."""

    start: str
    """The fingerprint of the policy that the setup started from."""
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
    """A setup that its user has confirmed, with the files that it was made for."""

    policy: Policy
    mark: Mark
    layout: Layout | None
    setup: Setup | None = None
    """None where only the rows were chosen, and no form was filled in."""
    shapes: dict[str, object] = field(default_factory=dict)
    """The kind and the scale of each column that was given a role."""

    def holds_for(self, files: Files) -> bool:
        """The same baseline, policy file and columns, with any candidate."""
        is_alike = replace(Mark.of(files), runs=self.mark.runs) == self.mark
        return is_alike and files.base.sha256 in self.mark.runs and not files.policy.problem

    def resumed(self, proposal: Setup) -> Setup:
        """Where the form starts, for files that it holds for."""
        if self.setup is None:
            return proposal
        uses = dict(proposal.uses)
        for name in uses.keys() & self.setup.uses.keys():
            # A column that was only shown may, beside this candidate, be a result or report a leak.
            needs_a_role_now = self.setup.uses[name].role == Role.SHOWN and uses[name].role in (None, "leak")
            if not needs_a_role_now:
                uses[name] = self.setup.uses[name]
        return replace(self.setup, uses=uses, rival_pairs=proposal.rival_pairs)

    def offered_to(self, survey: Survey, proposal: Setup) -> Setup:
        """Where the form starts, for other files. A use carries over only to a column with the same kind of values."""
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
        limits = (self.setup if self.setup.has_both_ids else proposal).retrieval_limits
        return replace(proposal, uses=uses, tolerates_noise=self.setup.tolerates_noise, retrieval_limits=limits)


def confirm(files: Files, layout: Layout | None, survey: Survey, setup: Setup) -> Confirmed:
    shapes = {name: _shape(survey.columns[name]) for name, use in setup.uses.items() if use.role != Role.SHOWN}
    return Confirmed(policy_of(survey, setup), Mark.of(files), layout, setup, shapes)


def _shape(column: Surveyed) -> object:
    is_a_measure = column.profile.kind == Kind.NUMBER and column.use.role not in ("id", "latency", "trial")
    return column.profile.kind, column.profile.scale if is_a_measure else None


# In a link


def to_link_text(policy: Policy) -> str:
    text = urlsafe_b64encode(zlib.compress(to_toml(policy).encode(), 9)).decode().rstrip("=")
    return text if len(text) <= MOST_LINK_CHARACTERS else TOO_LONG


def from_link_text(text: str) -> Policy | None:
    """None unless it is the whole of a valid policy, and nothing more."""
    if len(text) > MOST_LINK_CHARACTERS:
        return None
    packed = zlib.decompressobj()
    try:
        toml = packed.decompress(b64decode(text + "=" * (-len(text) % 4), "-_", validate=True), MAX_POLICY_BYTES)
    except (ValueError, zlib.error):
        return None
    policy = parse_policy_file(toml, "the link")
    return policy if packed.eof and not packed.unused_data and not policy.problem else None


def departures(agreed: Policy, used: Policy) -> str:
    """What a link's reader must be told: the differences that may let more through. Empty if there are none."""
    return " ".join(by_direction(differences(agreed, used), {"Loosened": True, "Changed": None}))
