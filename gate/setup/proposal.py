"""A setup proposed from the columns' values and names. Where they leave a doubt, the column stays open."""

from collections.abc import Mapping

import numpy as np

from gate.base import name_hints, names
from gate.base.cell_words import PASS_WORDS
from gate.pairing.inventory import Role
from gate.pairing.inventory_problems import likely_sources
from gate.runs import cells
from gate.runs.contents import Kind
from gate.runs.flags import NO, YES, read_flags
from gate.setup.choices import WAIVABLE, Setup, tolerates_noise
from gate.setup.doubts import doubts, may_mark_critical, says_its_unit
from gate.setup.grades import propose_grades
from gate.setup.starting_uses import starting_use
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

_OF_THE_QUESTION = ("question", "expected")
_WORDS_OF_A_CALL = ("success", "ok", "failure", "成功", "失败")

Uses = dict[str, Use]
Columns = Mapping[str, Surveyed]


def propose(survey: Survey) -> Setup:
    uses = {name: own.use for name, own in survey.columns.items()}
    for name, use in survey.identity.items():
        uses |= {other: Use(Role.SHOWN) for other, own in uses.items() if own.role == use.role} | {name: use}
    free = {name: own for name, own in survey.columns.items() if own.entry and uses[name].role == Role.SHOWN}
    leak_checks = [entry.profile.name for entry in likely_sources(survey.decision.inventory, "leak")]
    of_a_rule = {name: _of_a_rule(own, survey.is_one_run, leak_checks) for name, own in free.items()}
    for_rules = {name: use for name, use in of_a_rule.items() if use}
    uses |= for_rules
    uses |= _result_that_differs(survey, uses, free)
    uses |= _answer_that_differs(survey, uses, free)
    for field in ("group", "latency", "question", "expected", "reason", "answer", "evidence"):
        uses |= _single_field(field, survey, uses, free)
    uses |= propose_grades(
        survey,
        _unused(uses, free),
        is_judged=any(use.judges_answers for use in uses.values()),
        found_a_verdict=any(use.judges_answers for use in for_rules.values()),
    )
    uses |= dict(doubts(survey, uses, free))
    policy, doubted = survey.files.policy, {use.may_be for use in uses.values()}
    may_waive = not survey.files.policy_is_given
    waived = (field for field, rule in WAIVABLE.items() if rule in policy.off or (may_waive and field not in doubted))
    return Setup(
        uses,
        by_row=survey.by_row,
        waived=frozenset(waived),
        tolerates_noise=tolerates_noise(policy),
        max_gaps=policy.max_gaps,
    )


def _unused(uses: Uses, free: Columns) -> dict[str, Surveyed]:
    return {name: own for name, own in free.items() if uses[name] == Use(Role.SHOWN)}


def _of_a_rule(column: Surveyed, is_one_run: bool, leak_checks: list[str]) -> Use | None:
    """A leak, a critical mark or a verdict. Each takes several columns, and reading more is stricter."""
    name, profile = column.name, column.profile
    if column.entry and column.entry.field in names.FLAG_FIELDS:
        return Use(column.entry.field, why="its name says so, as another column's does")
    # A leak check that found nothing is still the one to read next time.
    if column.role == Role.MAYBE_LEAK or (profile.holds_verdicts and name in leak_checks):
        return starting_use(column, "leak", "its name or its cells speak of leaks")
    if column.role == Role.TOOL or not profile.holds_verdicts:
        return None
    if name_hints.says_that_yes_is(name, "critical") and (len(profile.columns) < 2 or profile.is_same):
        return starting_use(column, "critical", "it is the same in both runs")
    if column.role != Role.REPEATS_OK and _is_a_verdict(column, differs=is_one_run or not profile.is_same):
        return starting_use(column, "ok", "it says pass or fail")
    return None


def _is_a_verdict(column: Surveyed, *, differs: bool) -> bool:
    sides = column.profile.columns.values()
    flags = {int(flag) for own in sides for flag in np.unique(read_flags(own.values))}
    if len(sides) < 2 or not {YES, NO} <= flags or name_hints.suggests_the_call(column.name):
        return False
    says_pass = any(cells.is_one_of(text, PASS_WORDS).any() for text in column.texts)
    is_in_its_words = says_pass and not any(cells.is_one_of(text, _WORDS_OF_A_CALL).any() for text in column.texts)
    return (differs or says_pass) and (name_hints.suggests_a_verdict(column.name) or is_in_its_words)


def _same_though_found_by_name(survey: Survey, field: str) -> list[str]:
    """The columns that the gate would read as this field, though they show no difference between the runs."""
    if (
        survey.is_one_run
        or field in survey.files.policy.columns
        or any(field in run.table.fields for run in survey.runs)
    ):
        return []
    return [name for name, own in survey.columns.items() if own.use.role == field and own.profile.is_same]


def _result_that_differs(survey: Survey, uses: Uses, free: Columns) -> Uses:
    """A `success` that is the same in both runs says that the call worked, if another yes or no grades the answers."""
    if not (same := _same_though_found_by_name(survey, "ok")):
        return {}
    found = {
        name: starting_use(own, "ok", "it differs between the runs")
        for name, own in _unused(uses, free).items()
        if own.role == Role.MAYBE_RESULT and own.profile.kind == Kind.YES_NO and own.profile.better == "higher"
    }
    others = [name for name, use in uses.items() if use.role == "ok" and not survey.columns[name].profile.is_same]
    return {name: Use(Role.SHOWN) for name in same} | found if found or others else {}


def _answer_that_differs(survey: Survey, uses: Uses, free: Columns) -> Uses:
    """An `answer` that is the same in both runs is the expected one, if other text differs."""
    if not (same := _same_though_found_by_name(survey, "answer")):
        return {}
    texts = {name: own for name, own in _unused(uses, free).items() if _fits("answer", own, survey)}
    named = [name for name in texts if name_hints.suggests_field(name, "answer")]
    unnamed = [name for name, own in texts.items() if not own.labels and not name_hints.suggests_subject_matter(name)]
    if not (found := named[:1] or unnamed[: len(unnamed) == 1]):
        return {}
    is_taken = any(use.role == "expected" for use in uses.values())
    gold = Use(Role.SHOWN) if is_taken else Use("expected", why="it is the same in both runs")
    return {same[0]: gold, found[0]: Use("answer", why="it differs between the runs")}


def _single_field(field: str, survey: Survey, uses: Uses, free: Columns) -> Uses:
    if survey.in_question_set(field) or any(use.role == field for use in uses.values()):
        return {}
    unused = {name: own for name, own in _unused(uses, free).items() if own.role != Role.TOOL}
    rivals = [name for name, own in unused.items() if own.entry and own.entry.field == field]
    named = rivals or [name for name in unused if name_hints.suggests_field(name, field)]
    named.sort(key=lambda name: name.count("."))
    fitting = [name for name in named if _fits(field, unused[name], survey)]
    if field == "group" and not fitting and not survey.is_one_run:
        # Under any name, labels that both runs give each question are likelier groups than none.
        unnamed = (name for name, own in unused.items() if own.profile.is_same and not may_mark_critical(own))
        fitting = [name for name in unnamed if _fits(field, unused[name], survey)]
    # One time cannot stand in for another, as one grouping can.
    if not fitting or (field == "latency" and len(fitting) > 1):
        return {}
    return {fitting[0]: starting_use(unused[fitting[0]], field)}


def _fits(field: str, column: Surveyed, survey: Survey) -> bool:
    name, profile = column.name, column.profile
    in_both, differs = len(profile.columns) == 2, survey.is_one_run or not profile.is_same
    if field == "group":
        describes_a_result = name_hints.suggests_a_score(name) or name_hints.suggests_an_error(name)
        is_a_label = column.holds_names and len(column.labels) > 1 and not describes_a_result
        is_whole = profile.categories is not None and not profile.categories.has_blanks
        return is_a_label and is_whole and in_both and (profile.is_same or profile.questions is None)
    if field == "latency":
        is_a_number = profile.kind == Kind.NUMBER and in_both and differs and not name_hints.suggests_bookkeeping(name)
        are_spans = (own.numbers.known.max(initial=0) > 0 for own in profile.contents.values())
        return is_a_number and (all(are_spans) or says_its_unit(column))
    is_the_expected = name_hints.suggests_field(name, "expected")
    if field in _OF_THE_QUESTION:
        return column.holds_text and (profile.is_same or not in_both) and (field == "expected" or not is_the_expected)
    if field == "answer":
        is_the_graders = name_hints.suggests_field(name, "reason") or name_hints.suggests_a_grader(name)
        return column.holds_text and differs and not is_the_expected and not is_the_graders
    return column.holds_text and not is_the_expected
