"""Where a stored JSON report differs from one made today."""

import json
import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from gate.base.display import abridge_all, shorten

Keys = tuple[str, ...]

_NEVER_COMPARED = {("version",), ("label",), ("log",), ("problems", "*", "file"), ("inputs", "*", "name")}
_WORDING = {
    ("headline",),
    ("notices",),
    ("noise",),
    ("review", "agreed"),
    ("policy", "toml"),
    ("inputs", "*", "format"),
    ("inputs", "*", "read_by"),
    ("inputs", "*", "roles"),
    *(("rules", "*", key) for key in ("observed", "limit", "detail")),
    *(("problems", "*", key) for key in ("message", "remedy", "examples", "policy_lines")),
}
_RECAST_KINDS = ("unmapped_leak", "disputed_leak", "ambiguous_leak_column")
"""Problems that 0.1.0 raised for other causes. The leak rule's status still has to agree."""
_ESTIMATES = {("measures", key) for key in ("low", "high", "p")}
_OLDER_P = 0.002
"""With thousands of changes in repeated trials, versions approximate a pass rate's p-value differently."""
_ABSENT = object()


def differences(claimed: dict[str, Any], found: dict[str, Any], *, older: bool) -> list[str]:
    """An older report may be worded otherwise, and lack the keys and problems that have been added since."""
    claimed, found = _by_name(claimed), _by_name(found)
    if older and "problems" in claimed:
        claimed["problems"] = [problem for problem in claimed["problems"] if problem["kind"] not in _RECAST_KINDS]
        found["problems"] = _counterparts(claimed["problems"], found["problems"])
    if older and isinstance(claimed.get("measures"), dict):
        claimed["measures"] = dict(_lasting(claimed["measures"]))
    return list(_walk((), claimed, found, older))


def _by_name(report: dict[str, Any]) -> dict[str, Any]:
    """So that a difference names its rule. A rule that stands twice leaves the list as it is, to differ as a whole."""
    rules = {rule["name"]: rule for rule in report["rules"]}
    return report | {"rules": rules if len(rules) == len(report["rules"]) else report["rules"]}


def _lasting(measures: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Which columns are shown unjudged, and how a score's p-value is approximated, may change with a version."""
    for name, measure in measures.items():
        if not isinstance(measure, dict):
            yield name, measure
        elif measure.get("judged") is not False:
            yield name, {key: own for key, own in measure.items() if key != "p"}


def _counterparts(claimed: list[Any], found: list[Any]) -> list[Any]:
    """For each of an older report's problems, the one of today that differs least from it."""
    left, chosen = list(found), []
    for problem in claimed:
        if alike := [other for other in left if other["kind"] == problem["kind"]]:
            distances = [len(list(_walk(("problems", "*"), problem, other, older=True))) for other in alike]
            chosen.append(left.pop(left.index(alike[distances.index(min(distances))])))
        else:
            chosen.append(_ABSENT)
    return chosen


def _walk(path: Keys, claimed: Any, found: Any, older: bool) -> Iterator[str]:
    pattern = (path[0], "*", *path[2:]) if len(path) > 2 else path
    if pattern in _NEVER_COMPARED or (older and pattern in _WORDING):
        return
    if isinstance(claimed, dict) and isinstance(found, dict):
        keys = claimed if older and not _keyed_by_data(path) else {**claimed, **found}
        for key in keys:
            yield from _walk((*path, key), claimed.get(key, _ABSENT), found.get(key, _ABSENT), older)
    elif _are_records(claimed) and _are_records(found):
        for position, (one, other) in enumerate(zip_longest(claimed, found, fillvalue=_ABSENT)):
            yield from _walk((*path, str(position)), one, other, older)
    elif not _same(path, claimed, found, older):
        before, after = abridge_all([_text(claimed), _text(found)], 80)
        yield f"{shorten('.'.join(path))}: the report has {before}, the files give {after}"


def _are_records(value: object) -> bool:
    """Other lists, such as ids, differ as a whole."""
    return isinstance(value, list) and not any(isinstance(item, str) for item in value)


def _keyed_by_data(path: Keys) -> bool:
    """No version leaves out a rule or a group."""
    return path == ("rules",) or path[-1:] == ("groups",)


def _same(path: Keys, claimed: object, found: object, older: bool) -> bool:
    if (
        (path[0] == "uncertainty" or path[::2] in _ESTIMATES)
        and isinstance(claimed, float)
        and isinstance(found, float)
    ):
        # The last digits of an interval depend on the order of the rows and on the machine.
        return math.isclose(claimed, found, abs_tol=_OLDER_P if older and path[-1] in ("p", "p_holm") else 1e-9)
    return claimed == found and isinstance(claimed, bool) == isinstance(found, bool)


def _text(value: object) -> str:
    return "nothing" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
