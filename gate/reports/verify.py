"""Recomputing a stored JSON report from the files that it names."""

import json
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from gate.base.display import shorten
from gate.base.limits import MAX_FILE_BYTES
from gate.base.problems import UnreadableError
from gate.base.release import __version__
from gate.judge.decision import Decision
from gate.judge.engine import FilePath, decide
from gate.policy.file import parse_policy
from gate.policy.model import Policy
from gate.readers.inputs import Input, load_path, read_file
from gate.readers.json_text import parse_json
from gate.readers.reviews_file import Reviews, load_reviews
from gate.readers.text import to_utf8
from gate.reports import json_report
from gate.reports.differences import differences
from gate.review.log import Log, LogError
from gate.review.reviewed import under_review

_UNRECORDED_VERSION = "0.1.0"
File = TypeVar("File", Input, Reviews)
_UPGRADE = "Upgrade Paired Gate to verify it."


@dataclass(frozen=True)
class Verification:
    faults: list[str]
    """What does not hold; nothing if all does."""
    older: str | None
    """The report's version, if it is an earlier one. Its wording is then not compared."""
    claimed_verdict: str
    claimed_headline: str
    decision: Decision | None = None
    """Today's, unless these are not the report's files or its policy is invalid."""


def verify(
    report: FilePath,
    base: FilePath,
    candidate: FilePath | None,
    questions: FilePath | None,
    reviews: FilePath | None = None,
    log: Log | None = None,
) -> Verification:
    stored = parse_json(to_utf8(read_file(report, MAX_FILE_BYTES)))
    policy = _policy_of(stored)
    claims = Verification([], _older_version(stored), stored["verdict"], stored["headline"])
    if policy.problem:
        return replace(claims, faults=[f"the report's own {policy.problem}"])
    given = {"base": base, "candidate": candidate, "questions": questions}
    paths = {role: path for role, path in given.items() if path is not None}
    with ThreadPoolExecutor() as pool:
        files = dict(zip(paths, pool.map(load_path, paths.values()), strict=True))
    decision = _judge_as_named(files, policy, {role: source["name"] for role, source in stored["inputs"].items()})
    name = str(_recorded_reviews(stored).get("name", ""))
    reviewed = under_review(decision, None if reviews is None else _renamed(load_reviews(reviews), name), log)
    if reviewed.error:
        raise LogError(reviewed.error)
    decision = reviewed.official
    # Figures from other files would all differ, and say nothing more.
    if faults := list(_other_files({**stored["inputs"], "reviews": _recorded_reviews(stored)}, decision)):
        return replace(claims, faults=faults)
    found = json.loads(json.dumps(json_report.document(decision)))
    return replace(claims, faults=differences(stored, found, older=bool(claims.older)), decision=decision)


def _policy_of(stored: Any) -> Policy:
    """Raises UnreadableError unless `stored` has the shape of a report that can be verified."""
    try:
        if stored["format"] != json_report.FORMAT:
            raise UnreadableError(f"its format is {shorten(str(stored['format']))}", _UPGRADE)
        if stored["policy"] is None:
            raise UnreadableError("it was made with an invalid policy", "There is no verdict in it to verify.")
        texts = [
            stored["verdict"],
            stored["headline"],
            *(stored["inputs"][role]["name"] for role in ("base", "candidate", *stored["inputs"].keys())),
            *(rule["name"] for rule in stored["rules"]),
            *(problem["kind"] for problem in stored["problems"]),
        ]
        if all(isinstance(text, str) for text in texts):
            return parse_policy(stored["policy"]["toml"].encode())
    except (KeyError, TypeError, AttributeError):
        pass
    raise UnreadableError("it is not a Paired Gate report", "Make one with gate check --format json.")


def _older_version(stored: Mapping[str, Any]) -> str | None:
    version = str(stored.get("version", _UNRECORDED_VERSION))
    if _release(version) > _release(__version__):
        raise UnreadableError(f"it was made by Paired Gate {version}, and this is {__version__}", _UPGRADE)
    return version if _release(version) < _release(__version__) else None


def _release(version: str) -> tuple[int, ...]:
    if not (match := re.fullmatch(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})[\w.+]{,20}", version, re.ASCII)):
        raise UnreadableError(f'"{shorten(version)}" is no version of Paired Gate', "Use the report as it was written.")
    return tuple(map(int, match.groups()))


def _judge_as_named(files: Mapping[str, Input], policy: Policy, recorded: Mapping[str, str]) -> Decision:
    """File names stand inside many texts, so the files are judged under the names that they had."""
    for names in _possible_names(recorded):
        named = {role: _renamed(file, names.get(role, file.name)) for role, file in files.items()}
        decision = decide(named["base"], named.get("candidate"), policy, named.get("questions"))
        if {role: source.name for role, source in decision.inputs.items()} == recorded:
            break
    return decision


def _possible_names(recorded: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
    """Two runs of one name are recorded with a mark after it, as in "runs.csv (baseline)"."""
    for mark in re.finditer(r" \(", recorded["base"]):
        name = recorded["base"][: mark.start()]
        if recorded["candidate"].startswith(name + mark[0]):
            yield {**recorded, "base": name, "candidate": name}
    yield recorded


def _recorded_reviews(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    recorded = stored.get("review")
    return recorded if isinstance(recorded, Mapping) else {}


def _renamed(file: File, name: str) -> File:
    return replace(file, name=name, problem=file.problem and replace(file.problem, file=name))


def _other_files(recorded: Mapping[str, Any], decision: Decision) -> Iterator[str]:
    given = {role: source.sha256 for role, source in decision.inputs.items()}
    given["reviews"] = decision.review.source.sha256 if decision.review else None
    for role in {**recorded, **given}:
        claimed, found = recorded.get(role, {}).get("sha256"), given.get(role)
        if claimed != found:
            before, after = (shorten(str(digest or "no file")) for digest in (claimed, found))
            yield f"sha256.{shorten(role)}: the report has {before}, the files give {after}" + (
                ". If the log has grown since, give the reviews as they were then." if role == "reviews" else ""
            )
