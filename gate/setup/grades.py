"""The columns that are proposed as grades. One that may be a grade is left for the user to settle."""

from collections.abc import Iterator, Mapping

from gate.base import name_hints, names
from gate.pairing.inventory import Role
from gate.runs.flags import NO
from gate.setup.matching import Match
from gate.setup.starting_limits import known_direction, starting_use
from gate.setup.survey import Profile, Survey
from gate.setup.uses import SCORE, Use

_WORDS_OF_A_COPY = {"score", "scores", "label", "value", "result"}
_NO_GRADE = (name_hints.suggests_a_cost, name_hints.suggests_bookkeeping, name_hints.suggests_a_disclosure)


def propose_grades(
    survey: Survey, match: Match, unused: Mapping[str, Profile], *, is_judged: bool, found_a_verdict: bool
) -> dict[str, Use]:
    keeps_to_policy = survey.files.policy_is_given and is_judged
    numeric = {
        name: own
        for name, own in unused.items()
        if survey.runs[0] in own.sides and own.kind in ("numbers", "yes or no")
        if not any(hint(name) for hint in _NO_GRADE)
        if not keeps_to_policy or (own.entry and own.entry.is_open)
    }
    well_known = _without_copies({name: own for name, own in numeric.items() if _is_well_known(own)})
    found = {name: starting_use(numeric[name], SCORE, "a well-known score") for name in well_known}
    ok_varies = any(run.ok is not None and NO in run.ok for run in survey.runs)
    if found or found_a_verdict or ok_varies:
        numeric = {name: own for name, own in numeric.items() if _is_another_score(own, match)}
    found = dict(_of_unknown_direction(numeric)) | found
    return found if keeps_to_policy or ok_varies else found | dict(_in_words(unused, match))


def _is_another_score(profile: Profile, match: Match) -> bool:
    return profile.kind == "numbers" and not _is_well_known(profile) and not match.agrees(profile)


def _of_unknown_direction(numeric: Mapping[str, Profile]) -> Iterator[tuple[str, Use]]:
    why = "it looks like a grade, but its name does not say which end is better"
    for name, own in numeric.items():
        if name_hints.suggests_a_score(name) and own.role != Role.TOOL and len(own.sides) == 2:
            yield name, starting_use(own, "ok" if own.kind == "yes or no" else SCORE, why)


def _in_words(unused: Mapping[str, Profile], match: Match) -> Iterator[tuple[str, Use]]:
    for name, own in unused.items():
        is_a_grade = own.kind == "labels" and len(own.sides) == 2 and name_hints.suggests_a_grade_in_words(name)
        if is_a_grade and own.role != Role.TOOL and not match.agrees(own):
            yield name, starting_use(own, "ok", "it grades the answers in words")


def _without_copies(scores: Mapping[str, Profile]) -> list[str]:
    """Exports often give one score under two names. Equal numbers alone are no sign of that."""
    kept: dict[object, str] = {}
    for name, own in sorted(scores.items(), key=lambda item: item[1].kind != "numbers"):
        subject = frozenset(names.words(name).split("_")) - _WORDS_OF_A_COPY
        kept.setdefault((subject, *(numbers.tobytes() for numbers in own.numbers)), name)
    return [name for name in scores if name in kept.values()]


def _is_well_known(profile: Profile) -> bool:
    if profile.role in (Role.MAYBE_ERROR, Role.REPEATS_OK) or known_direction(profile) is None:
        return False
    if profile.role != Role.TOOL:
        return True
    # A tool's yes/no checks are in its verdict already, and it may score only some of its tests in a given way.
    run = next(iter(profile.sides))
    return len(profile.numbers[0]) == len(run) and profile.name in run.table.directions
