"""The files that a visitor has chosen, from any source, and the decision that follows from them."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gate.judge.decision import Decision
from gate.policy.file import load_policy, parse_policy_file
from gate.policy.model import Policy
from gate.readers.folder import Version
from gate.readers.inputs import Input, load_bytes, load_files, load_path
from gate.readers.reviews_file import Reviews, load_reviews, parse_reviews
from gate.setup.layout import Files
from gate.ui import reviews, session
from gate.ui.setup import confirmed

SLOTS = {
    "baseline": "Baseline",
    "candidate": "Candidate",
    "policy": "Policy",
    "questions": "Question set",
    "reviews": "Reviews",
}


@dataclass(frozen=True)
class File:
    key: object
    """Changes whenever the content may have."""
    name: str
    content: Path | bytes | list[tuple[str, bytes]] = field(compare=False)
    """Several uploads, each with its name, are read as a folder."""

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        return cls(Version.of(path), name, path)

    def as_run(self) -> Input:
        if isinstance(self.content, list):
            return load_files(self.name, self.content)
        return (
            load_path(self.content, self.name)
            if isinstance(self.content, Path)
            else load_bytes(self.name, self.content)
        )

    def as_reviews(self) -> Reviews:
        assert not isinstance(self.content, list)
        return load_reviews(self.content) if isinstance(self.content, Path) else parse_reviews(self.name, self.content)

    def as_policy(self) -> Policy:
        assert not isinstance(self.content, list)
        return (
            load_policy(self.content) if isinstance(self.content, Path) else parse_policy_file(self.content, self.name)
        )


@dataclass(frozen=True)
class Choice:
    """Files from one source only, so a sample never meets an upload."""

    source: str
    files: Mapping[str, File]
    label: str = ""
    waiting: str = ""
    """What to ask for, where there is nothing to judge yet."""
    from_folder: bool = False
    uploads_set_aside: bool = False
    runs: Mapping[str, File] = field(default_factory=dict)
    """By name, all that can be chosen as the candidate."""
    linked: Policy | None = None
    """The setup that a link carried. It stands in for the policy file."""


def chosen() -> Choice:
    choice: Choice = st.session_state["_choice"]
    return choice


def loaded_runs() -> dict[str, Input]:
    return {slot: run for slot, (_, run) in st.session_state.get("_runs", {}).items()}


def loaded_policy() -> Policy:
    """As its file has it, before any setup."""
    policy: Policy = st.session_state["_kept"]["policy"][1]
    return policy


def loaded_reviews() -> Reviews | None:
    file = chosen().files.get("reviews")
    return session.keep("reviews file", file, lambda: file.as_reviews() if file else None)


def loaded() -> Files | None:
    files: Files | None = st.session_state.get("_kept", {}).get("files", (None, None))[1]
    return files


def decision_for(choice: Choice, progress: DeltaGenerator) -> Decision | None:
    st.session_state["_choice"] = choice
    if choice.waiting:
        st.session_state["_runs"] = {}
        reviews.forget()
        for name in ("files", "decision"):
            st.session_state.get("_kept", {}).pop(name, None)
        return None
    file = choice.files.get("policy")
    policy = session.keep("policy", file, lambda: file.as_policy() if file else Policy())
    compared = {slot: file for slot, file in choice.files.items() if slot != "reviews"}
    runs = _read({slot: file for slot, file in compared.items() if slot != "policy"}, progress)
    start = choice.linked if choice.linked and not policy.problem else policy
    is_given = bool(file or choice.linked)
    files = session.keep(
        "files",
        (compared, choice.linked),
        lambda: Files(runs["baseline"], runs.get("candidate"), start, runs.get("questions"), is_given),
    )
    setup = confirmed.for_files(choice.source, files)

    def judge() -> Decision:
        session.publish(None)
        reviews.forget()
        progress.progress(0.6, "Pairing the questions…")
        return files.decide(setup.policy) if setup else files.decision

    return reviews.official(session.keep("decision", (files, setup), judge), loaded_reviews())


def _read(files: Mapping[str, File], progress: DeltaGenerator) -> dict[str, Input]:
    """Only files that are new are read, side by side."""
    known = {file: run for file, run in st.session_state.get("_runs", {}).values() if file in files.values()}
    if new := [file for file in dict.fromkeys(files.values()) if file not in known]:
        progress.progress(0.1, "Reading the runs…")
        with ThreadPoolExecutor() as pool:
            known |= zip(new, pool.map(File.as_run, new), strict=True)
    st.session_state["_runs"] = {slot: (file, known[file]) for slot, file in files.items()}
    return loaded_runs()
