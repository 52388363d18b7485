"""A setup, and the policy that it amounts to."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

import numpy as np

from gate.base import names
from gate.base.display import listing, shorten
from gate.base.limits import MAX_GROUPS, MAX_POLICY_BYTES
from gate.base.scales import NOTICEABLE
from gate.judge.decision import Decision
from gate.judge.open_changes import OpenChange
from gate.pairing.inventory import Role
from gate.pairing.question_fields import ONLY_GROUP
from gate.policy.file import policy_from
from gate.policy.model import Policy
from gate.policy.starting_limits import ALPHA
from gate.runs import cells
from gate.runs.contents import Kind
from gate.setup.settling import WayOut, merged
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

WAIVABLE = {"leak": "leak", "critical": "critical_regression", "latency": "latency_regression"}
"""The fields that runs may lack, each with the default rule that needs it."""
_UNREAD_GRADES = Use("ok", {"one_of": None})


@dataclass(frozen=True)
class Setup:
    uses: Mapping[str, Use]
    """For each column of the survey."""
    by_row: bool = False
    waived: frozenset[str] = frozenset()
    """Fields to go on without. Giving one a column switches its rule back on."""
    ignored_parts: tuple[str, ...] = ()
    tolerates_noise: bool = False
    max_gaps: Fraction = Fraction(0)
    ways_out: tuple[WayOut, ...] = ()
    """Of the clear changes that the roles leave open."""

    def columns_for(self, role: str) -> dict[str, Use]:
        return {name: use for name, use in self.uses.items() if use.role == role}


def tolerates_noise(policy: Policy) -> bool:
    return "significant_regression" in policy.rules and bool(policy.rules.get("macro_regression", {}).get("max_drop"))


def lacking(survey: Survey, setup: Setup) -> list[str]:
    """The waivable fields that nothing holds."""
    return [field for field in WAIVABLE if not setup.columns_for(field) and not survey.in_question_set(field)]


def share_with_gaps(survey: Survey, setup: Setup) -> Fraction:
    """Of the questions, those that lack a judged result in either run: about this, in whole percent."""
    judged = [name for name, use in setup.uses.items() if use.judges_answers and not use.entry.get("optional")]
    profiles = [own for name in judged if (own := survey.columns[name].profile).kind in (Kind.NUMBER, Kind.YES_NO)]
    rows = 0
    for run in survey.runs:
        gaps = [own.contents[run].numbers.gaps for own in profiles if run in own.contents]
        rows += int(np.logical_or.reduce(gaps).sum()) if gaps else 0
    return Fraction(math.ceil(100 * rows / len(survey.runs[0])), 100)


def conflicts(survey: Survey, setup: Setup) -> Iterator[str]:
    """Choices that cannot all be kept."""
    for field in names.FIELDS:
        chosen = [f'"{shorten(name, 40)}"' for name in setup.columns_for(field)]
        if len(chosen) > 1 and field not in names.FLAG_FIELDS:
            yield f"Only one of {listing(chosen)} can hold the {field}."
        if not chosen and any(field in run.table.fields for run in survey.runs) and _read_as(survey, field):
            yield f"This tool's own {field} is read unless another column takes its place."


def policy_of(survey: Survey, setup: Setup) -> Policy:
    """What is still open is left out, so the gate goes on asking for it."""
    start = survey.files.policy
    document = start.to_document()
    document |= {
        "columns": _columns(survey, setup),
        "groups": _groups(survey, setup),
        "ignore": _ignored(survey, setup),
        "max_gaps": setup.max_gaps,
        "off": _off(survey, setup),
        **{str(table): _scores(survey, setup, table) for table in (Role.SCORE, Role.COST)},
    }
    document["rules"] = {name: own for name, own in _rules(start, setup).items() if name not in document["off"]}
    document = reduce(merged, (way.lines for way in setup.ways_out), document)
    policy = policy_from({key: own for key, own in document.items() if own})
    is_a_successor = survey.files.policy_is_given and not policy.problem and policy.fingerprint != start.fingerprint
    return replace(policy, replaces=start.fingerprint) if is_a_successor else policy


def written(surveyed: Surveyed, use: Use) -> object:
    """A field's entry under [columns]."""
    column = surveyed.spec.to_document()
    return {"column": column, **use.entry} if use.entry else column


def _read_as(survey: Survey, role: str) -> dict[str, Use]:
    return {name: own.use for name, own in survey.columns.items() if own.use.role == role}


def _settled(setup: Setup, role: str) -> dict[str, Use]:
    return {name: use for name, use in setup.columns_for(role).items() if not use.is_open}


def _columns(survey: Survey, setup: Setup) -> dict[str, object]:
    """A field that is found by its name stays unwritten: naming `ok` would vouch that it grades the answers."""
    columns: dict[str, object] = {}
    for field in names.FIELDS:
        # Words that nobody has given a meaning are named all the same, so that the gate asks, and passes nothing.
        in_words = {name: Use(field) for name, use in setup.columns_for(field).items() if use == _UNREAD_GRADES}
        chosen = in_words | _settled(setup, field)
        has_twins = survey.is_side_by_side and any(survey.columns[name].spec.baseline_column for name in chosen)
        if chosen and (chosen != _read_as(survey, field) or field in survey.files.policy.columns or has_twins):
            entries = [written(survey.columns[name], use) for name, use in chosen.items()]
            columns[field] = entries if field in names.FLAG_FIELDS else entries[0]
    return columns | ({"id": {"row_number": True}} if setup.by_row and "id" not in columns else {})


def _scores(survey: Survey, setup: Setup, table: str) -> dict[str, object]:
    chosen = ((survey.columns[name], use) for name, use in _settled(setup, table).items())
    return {surveyed.name: {"column": surveyed.spec.to_document(), **use.entry} for surveyed, use in chosen}


def _groups(survey: Survey, setup: Setup) -> list[str]:
    declared = survey.files.policy.groups
    chosen = [survey.columns[name] for name in setup.columns_for("group") if survey.columns[name].profile.columns]
    if declared and declared != (ONLY_GROUP,):
        return list(declared)
    if not chosen:
        return [] if survey.in_question_set("group") else [ONLY_GROUP]
    if survey.files.policy_is_given and chosen[0].use.role == "group":
        return list(declared or ())
    try:
        found = cells.labels(next(iter(chosen[0].profile.columns.values())).values, MAX_GROUPS)[1]
    except OverflowError:
        return []
    fits = sum(len(name.encode()) for name in found) < MAX_POLICY_BYTES / 4
    return found if fits and all(name.isprintable() for name in found) else []


def _ignored(survey: Survey, setup: Setup) -> list[str]:
    def own_names(surveyed: Surveyed) -> list[str]:
        return list(filter(None, (surveyed.spec.baseline_column, surveyed.spec.column)))

    in_use, ignored = [], []
    for name, use in setup.uses.items():
        surveyed = survey.columns[name]
        # Left alone, it would be read by its name all the same.
        is_dropped = (
            use.role == Role.SHOWN and surveyed.use.role in names.FIELDS and not setup.columns_for(surveyed.use.role)
        )
        if use.role == Role.IGNORED or (is_dropped and names.field_of(surveyed.name)):
            ignored += own_names(surveyed)
        elif surveyed.use.role == Role.IGNORED:
            in_use += own_names(surveyed)
    kept = [item for item in survey.files.policy.ignore if not any(names.is_among(name, [item]) for name in in_use)]
    added = [name for name in (*ignored, *setup.ignored_parts) if not names.is_among(name, kept)]
    return list({names.fold(name): name for name in (*kept, *added)}.values())


def _off(survey: Survey, setup: Setup) -> list[str]:
    absent = lacking(survey, setup)
    decided = [
        WAIVABLE[field] for field in WAIVABLE if field in absent or setup.columns_for(field) != _read_as(survey, field)
    ]
    kept = [rule for rule in survey.files.policy.off if rule not in decided]
    return kept + [WAIVABLE[field] for field in absent if field in setup.waived]


def _rules(start: Policy, setup: Setup) -> dict[str, object]:
    rules: dict[str, object] = start.to_document().get("rules", {})
    if setup.tolerates_noise != tolerates_noise(start):
        rules["macro_regression"] = {"max_drop": NOTICEABLE if setup.tolerates_noise else Fraction(0)}
        if setup.tolerates_noise:
            rules.setdefault("significant_regression", {"alpha": ALPHA})
    return rules


def changes_left_open(decision: Decision, setup: Setup) -> list[OpenChange]:
    """Of the decision under this setup. A column that is being asked about already is not asked about twice."""
    asked = [name for name, use in setup.uses.items() if use.is_open]
    return [own for own in decision.open_changes if own.measure.heading not in asked]
