"""A setup proposed from the columns' values and names. Where they leave a doubt, the column stays open."""

from collections.abc import Mapping

import numpy as np

from gate.base import name_hints, names
from gate.base.cell_words import PASS_WORDS
from gate.pairing.inventory import Role
from gate.pairing.inventory_problems import likely_sources
from gate.runs import cells
from gate.runs.flags import NO, YES, read_flags
from gate.setup.choices import WAIVABLE, Setup, tolerates_noise
from gate.setup.doubts import doubts, may_mark_critical, says_its_unit
from gate.setup.grades import propose_grades
from gate.setup.matching import Match, match_questions
from gate.setup.starting_limits import starting_entry, starting_use
from gate.setup.survey import Profile, Survey
from gate.setup.uses import SHOWN, Use

_OF_THE_QUESTION = ("question", "expected")
_SECONDS_SINCE_1970 = 1e9
_WORDS_OF_A_CALL = ("success", "ok", "failure", "成功", "失败")

Uses = dict[str, Use]


def propose(survey: Survey) -> Setup:
    match = match_questions(survey)
    uses = {name: own.use for name, own in survey.profiles.items()}
    for name, use in match.uses.items():
        uses |= {other: Use(SHOWN) for other, own in uses.items() if own.role == use.role} | {name: use}
    free = {name: own for name, own in survey.profiles.items() if own.entry and uses[name].role == SHOWN}
    leak_checks = [entry.column.name for entry in likely_sources(survey.decision.inventory, "leak")]
    of_a_rule = {name: _of_a_rule(own, match, survey.is_one_run, leak_checks) for name, own in free.items()}
    for_rules = {name: use for name, use in of_a_rule.items() if use}
    uses |= for_rules
    for field in ("group", "latency", *(own for own in names.TEXT_FIELDS if own != "user")):
        uses |= _single_field(field, survey, match, uses, free)
    unused = {name: own for name, own in free.items() if uses[name] == Use(SHOWN)}
    uses |= propose_grades(
        survey,
        match,
        unused,
        is_judged=any(use.judges_answers for use in uses.values()),
        found_a_verdict=any(use.judges_answers for use in for_rules.values()),
    )
    uses |= dict(doubts(survey, match, uses, free))
    policy, doubted = survey.files.policy, {use.may_be for use in uses.values()}
    may_waive = not survey.files.policy_is_given
    waived = (field for field, rule in WAIVABLE.items() if rule in policy.off or (may_waive and field not in doubted))
    return Setup(
        uses,
        by_row=match.by_row,
        waived=frozenset(waived),
        tolerates_noise=tolerates_noise(policy),
        max_gaps=policy.max_gaps,
    )


def _of_a_rule(profile: Profile, match: Match, is_one_run: bool, leak_checks: list[str]) -> Use | None:
    """A leak, a critical mark or a verdict. Each takes several columns, and reading more is stricter."""
    name, is_yes_no = profile.name, profile.kind == "yes or no"
    if profile.entry and profile.entry.field in names.FLAG_FIELDS:
        return Use(profile.entry.field, why="its name says so, as another column's does")
    # A leak check that found nothing is still the one to read next time.
    if profile.role == Role.MAYBE_LEAK or (is_yes_no and name in leak_checks):
        return starting_use(profile, "leak", "its name suggests leaks")
    if profile.role == Role.TOOL or not is_yes_no:
        return None
    if name_hints.says_that_yes_is(name, "critical") and (len(profile.sides) < 2 or match.agrees(profile)):
        return starting_use(profile, "critical", "it is the same in both runs")
    if profile.role != Role.REPEATS_OK and _is_a_verdict(profile, differs=is_one_run or not match.agrees(profile)):
        return starting_use(profile, "ok", "it says pass or fail")
    return None


def _is_a_verdict(profile: Profile, *, differs: bool) -> bool:
    flags = {int(flag) for column in profile.sides.values() for flag in np.unique(read_flags(column.values))}
    if len(profile.sides) < 2 or not {YES, NO} <= flags or name_hints.suggests_the_call(profile.name):
        return False
    is_in_its_words = not starting_entry(profile, "ok") and not any(
        cells.is_one_of(text, _WORDS_OF_A_CALL).any() for text in profile.texts
    )
    says_pass = any(cells.is_one_of(text, PASS_WORDS).any() for text in profile.texts)
    return (differs or says_pass) and (name_hints.suggests_a_verdict(profile.name) or is_in_its_words)


def _single_field(field: str, survey: Survey, match: Match, uses: Uses, free: Mapping[str, Profile]) -> Uses:
    if survey.in_question_set(field) or any(use.role == field for use in uses.values()):
        return {}
    unused = {name: own for name, own in free.items() if uses[name] == Use(SHOWN) and own.role != Role.TOOL}
    rivals = [name for name, own in unused.items() if own.entry and own.entry.field == field]
    named = rivals or [name for name in unused if name_hints.suggests_field(name, field)]
    named.sort(key=lambda name: name.count("."))
    fitting = [name for name in named if _fits(field, unused[name], match, survey.is_one_run)]
    if field == "group" and not fitting and not survey.is_one_run:
        # Under any name, labels that both runs give each question are likelier groups than none.
        unnamed = (name for name, own in unused.items() if match.agrees(own) and not may_mark_critical(own, match))
        fitting = [name for name in unnamed if _fits(field, unused[name], match, is_one_run=False)]
    # One time cannot stand in for another, as one grouping can.
    if not fitting or (field == "latency" and len(fitting) > 1):
        return {}
    return {fitting[0]: starting_use(unused[fitting[0]], field)}


def _fits(field: str, profile: Profile, match: Match, is_one_run: bool) -> bool:
    is_the_same = len(profile.sides) < 2 or match.agrees(profile)
    if field == "group":
        is_whole = not any(text.null_count for text in profile.texts)
        describes_a_result = name_hints.suggests_a_score(profile.name) or name_hints.suggests_an_error(profile.name)
        is_a_label = profile.kind == "labels" and len(profile.labels) > 1 and not describes_a_result
        return is_a_label and is_whole and len(profile.sides) == 2 and (is_the_same or match.rows is None)
    if field == "latency":
        is_a_number = profile.kind == "numbers" and len(profile.sides) == 2 and (is_one_run or not is_the_same)
        is_a_span = is_a_number and all(len(own) and 0 < own.max() < _SECONDS_SINCE_1970 for own in profile.numbers)
        return bool(is_a_span or (is_a_number and says_its_unit(profile))) and not name_hints.suggests_bookkeeping(
            profile.name
        )
    if field in _OF_THE_QUESTION:
        is_not_the_other = field == "expected" or not name_hints.suggests_field(profile.name, "expected")
        return profile.kind == "text" and is_the_same and is_not_the_other
    return profile.kind == "text" and not name_hints.suggests_field(profile.name, "expected")
