"""A what-if beside the verdict that it started from. It keeps its own colour, so it never looks like the banner."""

from markupsafe import Markup

from gate.judge.decision import Decision
from gate.present import policy_words
from gate.present.banner import SIGNS, note, verdict_badge, would
from gate.present.markup import bullets, join, table, tag
from gate.rules.definition import RuleResult
from gate.whatif.session import Result

_MOST_PROBLEMS, _MOST_REASONS, _MOST_IN_ORDER = 3, 4, 10


def panel(original: Decision, result: Result, label: str) -> Markup:
    """`label` names runs that are not the visitor's own, whose verdict must not be called official."""
    original_is = "Unedited" if label else "Official"
    decision = result.decision
    badge = "no verdict" if decision is None else would(decision.verdict)
    tone = "neutral" if decision is None else decision.verdict
    unedited = tag(
        "span", f"{SIGNS[original.verdict]} {original.verdict}", classes=f"pg-supposed pg-{original.verdict}"
    )
    verdicts = tag(
        "div",
        _titled(original_is, unedited if label else verdict_badge(original.verdict)),
        _titled("What-if", tag("span", badge, classes=f"pg-supposed pg-{tone}")),
        classes="pg-side-by-side",
    )
    return tag(
        "section",
        tag("div", tag("span", "WHAT-IF", classes="pg-label"), label or "No report or export sees this."),
        verdicts,
        _mistakes(result) if decision is None else _explained(original, decision, original_is),
        _edits(result),
        classes="pg-banner pg-whatif pg-whatif-panel",
    )


def _titled(title: str, badge: Markup) -> Markup:
    return tag("div", tag("div", title, classes="pg-quiet pg-small"), badge, classes="pg-titled")


def _mistakes(result: Result) -> Markup:
    return note(join([tag("b", "Correct this first"), bullets(result.mistakes)]), "block")


def _explained(original: Decision, decision: Decision, original_is: str) -> Markup:
    before, after = ({rule.name: rule for rule in own.rules} for own in (original, decision))
    names = [
        name
        for name in {**original.policy.definitions, **decision.policy.definitions}
        if name in before or name in after
    ]
    if len(names) > _MOST_IN_ORDER:
        names.sort(key=lambda name: _urgency(before.get(name), after.get(name)))
    columns = {
        title: [policy_words.outcome(rules[name]) if name in rules else "–" for name in names]
        for title, rules in ((original_is, before), ("What-if", after))
    }
    fatal = [problem for problem in decision.problems if problem.fatal or problem.stops_pass][:_MOST_PROBLEMS]
    return join(
        [
            tag("b", _why(decision)),
            *(note(problem, "undecided") for problem in fatal),
            tag(
                "div",
                table({"Rule": [(before | after)[name].title for name in names], **columns}),
                classes="pg-long-table",
            ),
        ]
    )


def _why(decision: Decision) -> str:
    blocks = len(decision.reasons)
    return f"{blocks:,} rules would block." if blocks > _MOST_REASONS else decision.headline


def _urgency(before: RuleResult | None, after: RuleResult | None) -> tuple[bool, bool]:
    """In a table that scrolls, what the edits changed comes first, and then what does not pass."""
    is_steady = bool(
        before
        and after
        and (before.status, before.observed, before.limit) == (after.status, after.observed, after.limit)
    )
    return is_steady, after is None or after.status in ("pass", "off")


def _edits(result: Result) -> Markup | None:
    if not result.edited:
        return tag("div", "Nothing is edited yet.", classes="pg-quiet pg-small")
    if not result.policy_changes and not result.question_changes:
        return None
    return tag(
        "div",
        tag("b", "Edited"),
        policy_words.changes(result.policy_changes, result.question_changes),
        classes="pg-small",
    )
