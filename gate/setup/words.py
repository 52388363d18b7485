"""A setup in words, the same in the browser, the terminal and the policy's comments."""

from collections.abc import Iterator

import pyarrow as pa

from gate.base import names, toml_text
from gate.base.column_spec import TESTS
from gate.base.display import listing, sentence, shorten
from gate.pairing.inventory import Role
from gate.policy.columns import read_columns
from gate.policy.model import Policy
from gate.rules import RULES
from gate.rules.labels import LABELS
from gate.runs.contents import Kind
from gate.runs.flags import INVALID, NO, UNFORESEEN, YES, read_flags
from gate.setup.choices import WAIVABLE, Setup, conflicts, lacking, written
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

ROLES: dict[str, str] = {
    Role.SCORE: "A graded score",
    "ok": "Pass or fail",
    Role.COST: "A cost",
    "leak": "Leaks",
    "critical": "Critical questions",
    "latency": "Latency",
    "group": "The group",
    "id": "The question's id",
    "trial": "The trial's number",
    "question": "The question",
    "expected": "The expected answer",
    "answer": "The answer",
    "reason": "The grader's reason",
    "evidence": "The evidence",
    "user": "The user",
    Role.SHOWN: "Only shown",
    Role.IGNORED: "Ignored",
}
MEANINGS = {"ok": "Passes", "leak": "Leaked", "critical": "Critical"}
UNCHECKED = {
    "leak": "whether an answer leaked",
    "critical": "which questions are critical",
    "latency": "how long an answer took",
}
_READINGS = {"ok": ("pass", "fail"), "leak": ("a leak", "no leak"), "critical": ("critical", "not critical")}
_MOST_EXAMPLES = 6


def holds(column: Surveyed) -> str:
    """A few real values."""
    if not column.profile.columns:
        return "The policy names it, but neither file has it"
    only = (
        f" (only in {shorten(next(iter(column.profile.columns)).name, 40)})" if len(column.profile.columns) < 2 else ""
    )
    if column.profile.kind == Kind.EMPTY or not column.labels:
        return ("empty" if column.profile.kind == Kind.EMPTY else "free text") + only
    some = column.labels[:_MOST_EXAMPLES]
    return ", ".join(shorten(own, 24) for own in some) + (", …" if column.labels[_MOST_EXAMPLES:] else "") + only


def as_read(column: Surveyed, use: Use) -> str:
    """How its values come out, for a column that says yes or no. Raises ValueError for a test that is no test."""
    if use.role == Role.SCORE and "pass_mark" in use.entry and not use.entry.keys() & set(TESTS):
        use = Use("ok", {"at_least" if use.entry["better"] == "higher" else "at_most": use.entry["pass_mark"]})
    if use.role not in MEANINGS or use.is_open or not column.profile.columns:
        return ""
    (spec,) = read_columns(use.role, written(column, use))
    flags = [read_flags(own.values, use.role, spec) for own in column.profile.columns.values()]
    counts = [f"{int((own == YES).sum()):,} of {len(own):,}" for own in flags]
    is_per_run = len(counts) == 2 and use.role != "critical"
    rows = f"{counts[0]} rows of the baseline and {counts[1]} of the candidate" if is_per_run else f"{counts[-1]} rows"
    labels = column.labels if len(column.labels) <= 2 * _MOST_EXAMPLES else []
    meanings = read_flags(pa.chunked_array([labels], pa.string()), use.role, spec)
    yes, no = _READINGS[use.role]
    by_meaning = {yes: (YES,), no: (NO,), "not understood": (INVALID, UNFORESEEN)}
    found = {
        word: [own for own, flag in zip(labels, meanings, strict=True) if flag in kinds]
        for word, kinds in by_meaning.items()
    }
    values = "; ".join(f"{', '.join(sorted(own))} → {word}" for word, own in found.items() if own)
    return f"{MEANINGS[use.role]} on {rows}." + (f" {values}." if values else "")


def question_about(use: Use) -> str:
    """What only the user can say about a column that is open."""
    if use.role is None:
        return "what it is"
    if use.role == Role.SCORE:
        counted = "which values to count, and " if use.entry.get("one_of", ()) is None else ""
        return f"{counted}whether higher or lower is better"
    return {"ok": "which values pass", "leak": "which values mean a leak"}.get(use.role, "which values mark one")


def still_open(survey: Survey, setup: Setup) -> Iterator[str]:
    """What must be answered before this setup is whole."""
    yield from conflicts(survey, setup)
    if not (setup.by_row or setup.columns_for("id") or setup.columns_for("question")):
        yield "Say which column identifies a question."
    if not any(use.judges_answers for use in setup.uses.values()):
        yield "Say which column grades the answers."
    for name, use in setup.uses.items():
        if use.is_open:
            yield f"For {toml_text.value(shorten(name, 40))}, say {question_about(use)}."


def may_hold(setup: Setup, field: str) -> str:
    """The columns that might hold a field that nothing is read for."""
    found = [name for name, use in setup.uses.items() if use.may_be == field and use.role == Role.SHOWN]
    return listing([toml_text.value(shorten(name, 40)) for name in found], most=4)


def to_settle(survey: Survey, setup: Setup) -> Iterator[str]:
    """For someone who goes on in the policy file."""
    yield from still_open(survey, setup)
    for field in (field for field in lacking(survey, setup) if field not in setup.waived):
        yield (
            f"{may_hold(setup, field)} may say {UNCHECKED[field]}. If so, name it as {field} under [columns]. "
            f'If not, add "{WAIVABLE[field]}" to off.'
        )


def chosen(survey: Survey, setup: Setup) -> Iterator[str]:
    """One line for each choice that was made."""
    for role in (*names.FIELDS, Role.SCORE, Role.COST, Role.IGNORED):
        for name, use in setup.columns_for(role).items():
            if not use.is_open:
                about = [f"{use.entry['better']} is better"] if role == Role.SCORE else []
                notes = "; ".join(filter(None, [*about, use.why]))
                yield f"{ROLES[role]}: {toml_text.value(shorten(name, 60))}" + (f" ({notes})" if notes else "")
    unused = [
        name
        for name in setup.columns_for(Role.SHOWN)
        if survey.columns[name].role not in (Role.TOOL, Role.FACT) and survey.columns[name].profile.kind != Kind.EMPTY
    ]
    if unused:
        quoted = [toml_text.value(shorten(name, 40)) for name in unused]
        yield f"Only shown, and not judged: {listing(quoted, most=10)}."
    yield from (sentence(way.outcome) for way in setup.ways_out)
    yield from gone_without(survey, setup)


def gone_without(survey: Survey, setup: Setup) -> Iterator[str]:
    """Where the setup checks less than the gate would like to."""
    if setup.by_row and not setup.columns_for("id"):
        yield "Questions are paired by row."
    if not setup.columns_for("group") and not survey.in_question_set("group"):
        yield "No column gives groups, so all questions are judged as one."
    if setup.max_gaps:
        yield f"Up to {float(setup.max_gaps):.0%} of the questions may lack a score, and are left out."
    if waived := [field for field in lacking(survey, setup) if field in setup.waived]:
        rules = listing([RULES[WAIVABLE[field]].title.lower() for field in waived])
        yield f"Switched off, as no column was found for {'it' if len(waived) == 1 else 'them'}: {rules}."


def mistakes(policy: Policy) -> Iterator[str]:
    for (*place, key), why in policy.mistakes.items():
        yield (
            f"For {toml_text.value(shorten(place[-1], 40))}, {LABELS.get(key, key)} {why}."
            if place[1:]
            else f"{ROLES.get(key, key)} {why}."
        )
