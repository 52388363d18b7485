"""The columns that are proposed as grades. One that may be a grade is left for the user to settle."""

from collections.abc import Iterator, Mapping

from gate.base import name_hints, names
from gate.pairing.inventory import Role
from gate.runs.contents import Kind
from gate.runs.flags import NO
from gate.setup.starting_uses import starting_use
from gate.setup.survey import Survey, Surveyed
from gate.setup.uses import Use

_WORDS_OF_A_COPY = {"score", "scores", "label", "value", "result"}


def propose_grades(
    survey: Survey, unused: Mapping[str, Surveyed], *, is_judged: bool, found_a_verdict: bool
) -> dict[str, Use]:
    keeps_to_policy = survey.files.policy_is_given and is_judged
    numeric = {
        name: own
        for name, own in unused.items()
        if survey.runs[0] in own.profile.columns and _may_be_a_score(own)
        if not keeps_to_policy or (own.entry and own.entry.is_open)
    }
    well_known = _without_copies({name: own for name, own in numeric.items() if _is_well_known(own)})
    found = {name: starting_use(numeric[name], Role.SCORE, "a well-known score") for name in well_known}
    ok_varies = any(run.ok is not None and NO in run.ok for run in survey.runs)
    if found or found_a_verdict or ok_varies:
        others = {name: own for name, own in numeric.items() if _is_another_score(own)}
        return dict(_of_unknown_direction(others)) | found
    return dict(_of_unknown_direction(numeric)) or dict(_in_words(unused, is_judged=is_judged))


def _may_be_a_score(column: Surveyed) -> bool:
    profile = column.profile
    is_a_result = not (profile.is_price or profile.is_fact or name_hints.suggests_a_disclosure(column.name))
    return (
        profile.kind in (Kind.NUMBER, Kind.YES_NO) and is_a_result and not name_hints.suggests_bookkeeping(column.name)
    )


def _is_another_score(column: Surveyed) -> bool:
    return column.profile.kind == Kind.NUMBER and not _is_well_known(column) and not column.profile.is_same


def _of_unknown_direction(numeric: Mapping[str, Surveyed]) -> Iterator[tuple[str, Use]]:
    why = "it looks like a grade, but its name does not say which end is better"
    for name, own in numeric.items():
        if name_hints.suggests_a_score(name) and own.role != Role.TOOL and len(own.profile.columns) == 2:
            yield name, starting_use(own, "ok" if own.profile.kind == Kind.YES_NO else Role.SCORE, why)


def _in_words(unused: Mapping[str, Surveyed], *, is_judged: bool) -> Iterator[tuple[str, Use]]:
    """Where nothing else tells answers apart, the one label that differs between the runs may do so."""
    labels = [
        name
        for name, own in unused.items()
        if own.entry
        and own.entry.may_hold_results
        and own.role != Role.TOOL
        and (own.role == Role.MAYBE_SCORE or not is_judged)
        if own.profile.kind == Kind.LABEL and own.holds_names and not own.profile.is_same
    ]
    if len(labels) == 1:
        yield labels[0], starting_use(unused[labels[0]], "ok", "it may grade the answers in words")


def _without_copies(scores: Mapping[str, Surveyed]) -> list[str]:
    """Exports often give one score under two names. Equal numbers alone are no sign of that."""
    kept: dict[object, str] = {}
    for name, own in sorted(scores.items(), key=lambda item: item[1].profile.kind != Kind.NUMBER):
        subject = frozenset(names.words(name).split("_")) - _WORDS_OF_A_COPY
        kept.setdefault((subject, *(side.numbers.known.tobytes() for side in own.profile.contents.values())), name)
    return [name for name in scores if name in kept.values()]


def _is_well_known(column: Surveyed) -> bool:
    profile = column.profile
    if column.role in (Role.MAYBE_ERROR, Role.REPEATS_OK) or profile.better is None:
        return False
    if column.role != Role.TOOL:
        return True
    # A tool's yes/no checks are in its verdict already, and it may score only some of its tests in a given way.
    run = next(iter(profile.columns))
    return len(profile.baseline) == len(run) and column.name in run.table.directions
