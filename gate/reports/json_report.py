"""The decision as JSON. Users store these: see docs/reports.md before changing a key."""

import json
from collections.abc import Callable
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from gate.base.display import approximate
from gate.base.release import __version__
from gate.explore.faults import Faults
from gate.explore.noise import noise_sentence
from gate.explore.question_list import QuestionList
from gate.judge.decision import Decision
from gate.measure.figures import Rates, Summary
from gate.measure.uncertainty import Uncertainty
from gate.policy.file import to_toml
from gate.policy.model import Policy
from gate.present import reading
from gate.reports import Extras
from gate.rules.definition import RuleResult
from gate.runs.sources import Source

if TYPE_CHECKING:
    from gate.judge.review import ReviewSummary

FORMAT = 1


def render(decision: Decision, extras: Extras) -> str:
    whole = document(decision) | {"label": extras.label, "log": [asdict(entry) for entry in extras.entries]}
    # One key per line stays readable, and keeps the C encoder, which `indent` would give up.
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in whole.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def document(decision: Decision) -> dict[str, Any]:
    review = decision.review
    return {
        "format": FORMAT,
        "version": __version__,
        "verdict": decision.verdict,
        "publish": decision.publish,
        "headline": decision.headline,
        "reasons": decision.reasons,
        "as_judged": review and {"verdict": review.verdict_as_judged, "reasons": review.reasons_as_judged},
        "review": review and _review(review),
        "questions": decision.questions,
        "coverage": decision.coverage,
        "base": _rates(decision.base, approximate),
        "candidate": _rates(decision.candidate, approximate),
        "exact": {"base": _rates(decision.base, str), "candidate": _rates(decision.candidate, str)},
        "uncertainty": _uncertainty(decision.figures.uncertainty) if decision.figures and decision.base else None,
        "measures": {name: _measure(summary) for name, summary in decision.measures.items()},
        "noise": noise_sentence(decision),
        "rules": [_rule(rule) for rule in decision.rules],
        "problems": [asdict(problem) for problem in decision.problems],
        "notices": [asdict(notice) for notice in decision.notices],
        "changes": {name: {"base": before, "candidate": after} for name, (before, after) in decision.changes.items()},
        "policy": _policy(decision.policy),
        "inputs": {role: _source(role, source, decision) for role, source in decision.inputs.items()},
        "regressions": decision.regressions,
        "fixes": decision.fixes,
        "faults": Faults(QuestionList(decision.figures.paired)).ids if decision.figures else None,
        "new": decision.new,
        "left_out": decision.left_out,
    }


def _review(review: "ReviewSummary") -> dict[str, Any]:
    return {
        "name": review.source.name,
        "sha256": review.source.sha256,
        "corrected": review.corrected,
        "carried_over": review.carried_over,
        "unused": review.placed.unused,
        "read": {kind: [share.part, share.whole] for kind, share in review.read.items()},
        "agreed": {kind: [share.part, share.whole] for kind, share in review.agreement.items()},
    }


def _rates(rates: Rates | None, write: Callable[[Fraction], object]) -> dict[str, Any] | None:
    return None if rates is None else rates.to_document(write)


def _uncertainty(uncertainty: Uncertainty) -> dict[str, Any]:
    return {
        "overall": {"low": uncertainty.overall.low, "high": uncertainty.overall.high, "p": uncertainty.overall.p},
        "macro": {"low": uncertainty.macro[0], "high": uncertainty.macro[1]},
        "groups": {name: vars(change) for name, change in uncertainty.groups.items()},
        "questions_to_detect_5_points": uncertainty.questions_to_detect(0.05),
    }


def _measure(summary: Summary) -> dict[str, Any]:
    return {
        "base": float(summary.base),
        "candidate": float(summary.candidate),
        "low": summary.low,
        "high": summary.high,
        "p": summary.p,
        "questions": summary.questions,
        "judged": summary.judged,
        "better": summary.measure.better,
        "groups": {
            name: {"base": float(group.base), "candidate": float(group.candidate)}
            for name, group in summary.groups.items()
        },
    }


def _rule(rule: RuleResult) -> dict[str, Any]:
    compared = rule.comparison
    return {
        "name": rule.name,
        "status": rule.status,
        "observed": rule.observed,
        "limit": rule.limit,
        "detail": rule.clause,
        "evidence": list(rule.evidence),
        "exact": compared and {"value": str(compared.value), "bound": str(compared.bound)},
    }


def _policy(policy: Policy) -> dict[str, Any] | None:
    if policy.problem:
        return None
    return {"name": policy.name, "sha256": policy.fingerprint, "off": list(policy.off), "toml": to_toml(policy)}


def _source(role: str, source: Source, decision: Decision) -> dict[str, Any]:
    run = source.run
    about = {"name": source.name, "sha256": source.sha256, "run_sha256": decision.run_hashes.get(role)}
    if run is None:
        return about | {"format": None, "rows": None, "columns": {}}
    return about | {
        "format": run.table.format,
        "encoding": run.table.encoding or None,
        "rows": len(run),
        "columns": {field: specs[0].spec.column_of(run.table.side) for field, specs in run.columns.found.items()},
        "read_by": {field: reading.origin(run, field) for field in run.columns.found},
        "parts": [part.name for part in run.selection.read],
        "left_out": [
            {"part": left.table.part and left.table.part.name, "rows": len(left.table.data), "why": left.why}
            for left in run.selection.omissions
        ],
        "roles": {
            reading.column_name(decision, entry): entry.field or str(entry.role)
            for entry in decision.inventory
            if run in entry.profile.columns
        },
    }
