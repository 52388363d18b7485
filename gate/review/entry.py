"""One entry of the decision log, and who may write it."""

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from gate.base.display import shorten
from gate.judge.decision import Decision
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.review.log_file import LogError, Row
from gate.runs.sources import run_hashes

LONGEST_NAME, LONGEST_TEXT = 200, 2_000


@dataclass(frozen=True)
class Author:
    name: str
    signed_in: bool = False

    def __str__(self) -> str:
        # Both are marked, so that nobody can type a name that looks signed in.
        return f"{shorten(self.name, 60)} ({'signed in' if self.signed_in else 'not signed in'})"


@dataclass(frozen=True)
class Entry:
    time: str
    author: str
    signed_in: bool
    action: str
    """A sign-off or, for a note on a question, its cause or "note"."""
    question: str | None
    text: str
    override: bool
    verdict: str
    reasons: tuple[str, ...]
    policy: str
    policy_sha256: str
    base_name: str
    base_sha256: str
    candidate_name: str
    candidate_sha256: str
    questions_sha256: str | None
    verdict_as_judged: str | None = None
    """This and the reviews' hash are there only if the verdict is one after review."""
    reviews_sha256: str | None = None
    on_a_sample: bool = False

    def read_policy(self) -> Policy:
        return _parsed(self.policy)

    @property
    def who(self) -> Author:
        return Author(self.author, self.signed_in)

    def is_for(self, decision: Decision) -> bool:
        """One file can hold several runs. A policy that can no longer be read may have picked any of them."""
        policy = self.read_policy()
        hashes = run_hashes(self.base_sha256, self.candidate_sha256, policy.plan)
        files = decision.inputs["base"].sha256, decision.inputs["candidate"].sha256
        is_of_these_files = (self.base_sha256, self.candidate_sha256) == files
        return is_of_these_files and (bool(policy.problem) or hashes == decision.run_hashes)


COLUMNS = [field.name for field in fields(Entry)]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def check_writable(decision: Decision, author: Author, text: str) -> None:
    if decision.policy.problem or not decision.run_hashes:
        raise LogError("An entry needs a valid policy and both files. Fix those first.")
    if not author.name.strip():
        raise LogError("Give your name.")
    if len(author.name) > LONGEST_NAME or len(text) > LONGEST_TEXT:
        raise LogError(f"Keep the name to {LONGEST_NAME} characters, and the text to {LONGEST_TEXT:,}.")


def new_entry(
    decision: Decision, author: Author, action: str, question: str | None, text: str, *, on_a_sample: bool
) -> Entry:
    check_writable(decision, author, text)
    base, candidate, review = decision.inputs["base"], decision.inputs["candidate"], decision.review
    assert base.sha256 and candidate.sha256
    return Entry(
        time=now(),
        author=author.name.strip(),
        signed_in=author.signed_in,
        action=action,
        question=question,
        text=text.strip(),
        override=action == "release" and not decision.publish,
        verdict=decision.verdict,
        reasons=tuple(decision.reasons),
        policy=to_toml(decision.policy),
        policy_sha256=decision.policy.fingerprint,
        base_name=base.name,
        base_sha256=base.sha256,
        candidate_name=candidate.name,
        candidate_sha256=candidate.sha256,
        questions_sha256=decision.inputs["questions"].sha256 if "questions" in decision.inputs else None,
        verdict_as_judged=review.verdict_as_judged if review else None,
        reviews_sha256=review.source.sha256 if review else None,
        on_a_sample=on_a_sample,
    )


def stored_entry(row: Row) -> Entry:
    """Skipping an entry that cannot be read could drop the record of a leak, so it is an error."""
    cells = {column: row.get(column) for column in COLUMNS}  # An older schema lacks the last few.
    flags = {name: bool(cells.pop(name)) for name in ("signed_in", "override", "on_a_sample")}
    try:
        reasons = json.loads(cells.pop("reasons") or "")
    except (ValueError, TypeError, RecursionError):
        reasons = None
    if not (
        isinstance(reasons, list)
        and all(isinstance(cell, str | None) for cell in (*cells.values(), *reasons))
        and bool(reasons) == (cells["verdict"] == "block")
    ):
        raise LogError(f"Entry {row['id']} of the decision log is damaged. Restore the log from a backup.")
    checked: dict[str, Any] = cells | flags
    return Entry(**checked, reasons=tuple(reasons))


@lru_cache(maxsize=32)
def _parsed(policy: str) -> Policy:
    return parse_policy(policy.encode())
