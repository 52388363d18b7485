"""Choosing files from the server's folder. The choice, and a hash of each file, live in the URL."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import streamlit as st

from gate.base.display import listing
from gate.base.limits import MAX_FOLDER_FILES
from gate.judge.decision import Decision
from gate.readers.folder import Listing, list_folder
from gate.ui import files, show
from gate.ui.files import SLOTS, Choice, File

FOLDER = "The folder"

_HASH_LENGTH = 12
_GONE = "gone"
# Each list's first option. A list with no default can be emptied, and Esc would then change the verdict.
_NO_FILE = {"baseline": "None", "candidate": "None", "policy": "None: the default rules", "questions": "None"}


def choose(folder: Path) -> Choice:
    listed = list_folder(folder)
    options = {slot: listed.policies if slot == "policy" else listed.runs for slot in SLOTS}
    if "_seen" not in st.session_state:
        _start(listed, options)
    chosen = {}
    for slot, label in SLOTS.items():
        name = st.selectbox(
            f"{label} file",
            [_NO_FILE[slot], *options[slot]],
            key=slot,
            on_change=_accept,
            args=(slot,),
            bind="query-params",
            persist_state="session",
        )
        if name in options[slot]:
            chosen[slot] = File.at(options[slot][name], name)
    if not listed.complete:
        show.text(f"Only {MAX_FOLDER_FILES:,} of this folder's files are listed.", quiet=True)
    # Judging without a policy that the link names would give another verdict under the same link.
    if gone := [SLOTS[slot].lower() for slot in _seen() if slot not in chosen]:
        st.button("Go on without", on_click=_accept, args=tuple(SLOTS))
        waiting = (
            f"The {listing(gone)} that this link names cannot be found in the folder. Choose again in the sidebar."
        )
        return Choice(FOLDER, {}, waiting=waiting, from_folder=True)
    waiting = "" if "baseline" in chosen else "Choose a baseline and a candidate in the sidebar."
    return Choice(FOLDER, chosen, waiting=waiting, from_folder=True)


def changed_files(choice: Choice, decision: Decision | None) -> Iterator[str]:
    """A warning if a file is not what it was when chosen. Also records the hashes in the URL."""
    seen = _seen()
    if decision is not None:
        changed = []
        for slot, file in choice.files.items():
            # With the name's hash in front, a link caught between two choices is not taken for a changed file.
            name = sha256(file.name.encode()).hexdigest()[:4]
            now = name + _digest(slot)[:_HASH_LENGTH]
            if not seen.get(slot, "").startswith(name):
                seen[slot] = now
            if seen[slot] != now:
                changed.append(slot)
        if changed:
            names = listing([choice.files[slot].name for slot in changed], most=len(SLOTS))
            yield f"Changed since this link was made: {names}. This verdict is for the files as they are now."
            st.sidebar.button("Update the link to these files", on_click=_accept, args=tuple(SLOTS))
    # Only a bound widget keeps a value in the URL across page switches.
    _set({"seen": "-".join(seen.get(slot, "") for slot in SLOTS).rstrip("-")})
    with st.sidebar.container(key="link-only"):
        st.text_input("File hashes", key="seen", bind="query-params", persist_state="session")


def _digest(slot: str) -> str:
    return files.loaded_policy().fingerprint if slot == "policy" else files.loaded_runs()[slot].sha256 or ""


def _seen() -> dict[str, str]:
    seen: dict[str, str] = st.session_state["_seen"]
    return seen


def _accept(*slots: str) -> None:
    for slot in slots:
        _seen().pop(slot, None)


def _start(listed: Listing, options: dict[str, dict[str, Path]]) -> None:
    """From the link if there is one, and otherwise from the newest files."""
    linked = {slot: st.query_params[slot] for slot in SLOTS if slot in st.query_params}
    seen = {
        slot: digest for slot, digest in zip(SLOTS, st.query_params.get("seen", "").split("-"), strict=False) if digest
    }
    st.session_state["_seen"] = seen | {slot: _GONE for slot, name in linked.items() if name not in options[slot]}
    if not linked and not seen:
        newest = [name for name in listed.runs if "question" not in Path(name).name.lower()][:2]
        runs = dict(zip(("baseline", "candidate"), newest[::-1], strict=False))
        _set(runs | dict(zip(["policy"], listed.policies, strict=False)))


def _set(values: dict[str, str]) -> None:
    """A bound widget writes a value set from code to the URL only once it has been drawn before."""
    # In one step: each is an entry in the browser's history, and Back must not find the runs without their policy.
    if undrawn := {key: value for key, value in values.items() if value and key not in st.session_state}:
        st.query_params.update(undrawn)
    for key, value in values.items():
        st.session_state[key] = value
