"""Recomputing a stored JSON report from the files that it names."""

import math
from collections.abc import Iterator
from typing import Any

from gate.display import shorten
from gate.engine import FilePath, compare
from gate.inputs import read_file
from gate.limits import MAX_FILE_BYTES
from gate.policy_file import parse_policy
from gate.present import json_report
from gate.problems import UnreadableError
from gate.readers.json_text import parse_json
from gate.readers.text import to_utf8

_FINDINGS = (
    *("verdict", "publish", "reasons", "questions", "coverage"),
    *("base", "candidate", "exact", "uncertainty", "regressions", "fixes"),
)


def verify(report: FilePath, base: FilePath, candidate: FilePath | None, questions: FilePath | None) -> list[str]:
    """What does not hold; nothing if all does. Wording and file names may change, and are not compared."""
    stored = parse_json(to_utf8(read_file(report, MAX_FILE_BYTES)))
    try:
        if stored["format"] != json_report.FORMAT:
            raise UnreadableError(f"its format is {shorten(str(stored['format']))}", "Upgrade Paired Gate to read it.")
        if stored["policy"] is None:
            raise UnreadableError("it was made with an invalid policy", "There is no verdict in it to verify.")
        policy, claimed = parse_policy(stored["policy"]["toml"].encode()), _claims(stored)
    except (KeyError, TypeError, AttributeError):
        raise UnreadableError("it is not a Paired Gate report", "Make one with gate check --format json.") from None
    if policy.problem:
        return [f"the report's own {policy.problem}"]
    found = _claims(json_report.document(compare(base, candidate, policy, questions=questions)))
    # Figures from other files would all differ, and say nothing more.
    return list(_differences("sha256", claimed["sha256"], found["sha256"])) or list(_differences("", claimed, found))


def _claims(document: dict[str, Any]) -> dict[str, Any]:
    return {
        "sha256": {role: source["sha256"] for role, source in document["inputs"].items()},
        "policy": {key: document["policy"][key] for key in ("sha256", "off")},
        **{key: document[key] for key in _FINDINGS},
        "rules": {rule["name"]: {key: rule[key] for key in ("status", "exact")} for rule in document["rules"]},
        "problems": sorted([problem["kind"], problem["count"]] for problem in document["problems"]),
    }


def _differences(path: str, claimed: Any, found: Any) -> Iterator[str]:
    if isinstance(claimed, dict) and isinstance(found, dict):
        for key in {**claimed, **found}:
            yield from _differences(f"{path}.{key}".lstrip("."), claimed.get(key), found.get(key))
    elif claimed != found and not (path.startswith("uncertainty") and _close(claimed, found)):
        yield f"{shorten(path)}: the report has {shorten(str(claimed))}, the files give {shorten(str(found))}"


def _close(claimed: object, found: object) -> bool:
    """The last digits of an interval depend on the order of the rows and on the machine."""
    return isinstance(claimed, float) and isinstance(found, float) and math.isclose(claimed, found, abs_tol=1e-9)
