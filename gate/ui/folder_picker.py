"""Choosing files from the server's folder. The choice, and a hash of each file, live in the URL."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import streamlit as st

from gate.base.display import listing, shorten
from gate.base.limits import MAX_FOLDER_FILES
from gate.policy.model import Policy
from gate.ranking.sequence import Opening, may_be_a_run, opening_policy, opening_reviews, opening_runs
from gate.readers.folder import Listing, list_folder
from gate.review.log import Log, LogError
from gate.setup.carry_over import departures
from gate.ui import comparison_link, files, linked_setup, session, show
from gate.ui.files import SLOTS, Choice, File

FOLDER = "The folder"
HASHES = "seen"

_HASH_LENGTH = 12
_DEFAULT_RULES = "None: the default rules"
# Each list's first option. A list with no default can be emptied, and Esc would then change the verdict.
_UNCHOSEN = dict.fromkeys(SLOTS, "None") | {"policy": "Choose one"}


def choose(folder: Path, log: Log | None) -> Choice:
    listed, state = list_folder(folder), st.session_state
    is_new_link = "_seen" not in state or comparison_link.was_followed_back()
    wanted = _start(listed, log) if is_new_link else {slot: state.get(slot, _UNCHOSEN[slot]) for slot in SLOTS}
    chosen, gone = {}, []
    for slot, label in SLOTS.items():
        found = listed.policies if slot == "policy" else listed.runs
        no_file = [_UNCHOSEN[slot], _DEFAULT_RULES] if slot == "policy" else [_UNCHOSEN[slot]]
        # A file that has gone stays in its list, and so in the link: without it the verdict would be another.
        options = list(dict.fromkeys([*no_file, *found, wanted[slot]]))
        name = st.selectbox(
            f"{label} file",
            options,
            key=slot,
            on_change=_on_choice,
            args=(slot,),
            bind="query-params",
            persist_state="session",
        )
        if name in found:
            chosen[slot] = File.at(found[name], name)
        elif name not in no_file:
            gone.append(f"the {label.lower()} {shorten(name)}")
    if comparison_link.was_followed_back() and any(state[slot] != name for slot, name in wanted.items()):
        # Back has emptied the lists that its address does not name. They are filled as for a new visitor.
        comparison_link.choose_next(wanted)
        st.rerun()
    _take_up_new_reviews(opening_reviews(listed))
    if not listed.complete:
        show.text(f"Only {MAX_FOLDER_FILES:,} of this folder's files are listed.", quiet=True)
    own_policy = listed.policies.get(state["_folders_policy"])
    state["_folders_policy_file"] = own_policy and File.at(own_policy, state["_folders_policy"])
    runs = {name: File.at(path, name) for name, path in listed.runs.items() if may_be_a_run(name)}
    return Choice(FOLDER, chosen, waiting=_waiting(chosen, gone), from_folder=True, runs=runs)


def why_these(choice: Choice) -> list[str]:
    """Why the folder opened on this baseline, for as long as it is the baseline."""
    opening: Opening = st.session_state.get("_opening", Opening())
    is_as_opened = choice.from_folder and choice.files["baseline"].name == opening.baseline
    return [opening.why] if is_as_opened and opening.why else []


def warnings(choice: Choice, policy: Policy | None) -> Iterator[str]:
    """Also records the files' hashes in the URL."""
    if policy:
        yield from _changed_files(choice)
        yield from _other_policy(choice, policy)
        if (standing := st.session_state["_folders_reviews"]) and st.session_state["reviews"] != standing:
            yield f"This verdict is without the folder's reviews, {standing}."
    comparison_link.carry(HASHES, "-".join(_seen().get(slot, "") for slot in SLOTS).rstrip("-"))


def _take_up_new_reviews(name: str | None) -> None:
    """A file that arrives while the tab is open may confirm a leak."""
    state = st.session_state
    is_new, state["_folders_reviews"] = name != state.get("_folders_reviews", name), name
    if name and is_new and state["reviews"] == _UNCHOSEN["reviews"]:
        comparison_link.choose_next({"reviews": name})
        st.rerun()


def _waiting(chosen: Mapping[str, File], gone: list[str]) -> str:
    if gone:
        return f"This link names {listing(gone, most=len(SLOTS))}, which cannot be found in the folder. Choose again."
    if "baseline" not in chosen:
        return "Nothing in the folder says which run is live. Choose a baseline and a candidate in the sidebar."
    if st.session_state["policy"] == _UNCHOSEN["policy"]:
        return "Nothing in the folder says which policy was agreed. Choose one in the sidebar."
    return ""


def _changed_files(choice: Choice) -> Iterator[str]:
    seen, changed = _seen(), []
    for slot, file in choice.files.items():
        # With the name's hash in front, a link caught between two choices is not taken for a changed file.
        name = sha256(file.name.encode()).hexdigest()[:4]
        now = name + _digest(slot)[:_HASH_LENGTH]
        if not seen.get(slot, "").startswith(name):
            seen[slot] = now
        if seen[slot] != now:
            changed.append(file.name)
    if changed:
        names = listing(changed, most=len(SLOTS))
        yield f"Changed since this link was made: {names}. This verdict is for the files as they are now."
        st.sidebar.button("Update the link to these files", on_click=seen.clear)


def _other_policy(choice: Choice, policy: Policy) -> Iterator[str]:
    """A link could also loosen the folder's policy by naming another file, or none."""
    file: File | None = st.session_state["_folders_policy_file"]
    if file and file != choice.files.get("policy") and not policy.problem:
        agreed = session.keep("folder's policy", file, file.as_policy)
        if found := "That one is invalid." if agreed.problem else departures(agreed, policy):
            yield f"This is not the folder's policy, {file.name}. {found}"


def _digest(slot: str) -> str:
    if slot == "reviews" and (standing := files.loaded_reviews()):
        return standing.sha256 or ""
    return files.loaded_policy().fingerprint if slot == "policy" else files.loaded_runs()[slot].sha256 or ""


def _seen() -> dict[str, str]:
    seen: dict[str, str] = st.session_state["_seen"]
    return seen


def _on_choice(slot: str) -> None:
    _seen().pop(slot, None)
    if slot == "policy" and not comparison_link.was_followed_back():
        linked_setup.drop()


def _start(listed: Listing, log: Log | None) -> dict[str, str]:
    """Each list's choice: from the link if there is one, and otherwise as the log and the names say."""
    linked = {slot: st.query_params[slot] for slot in SLOTS if st.query_params.get(slot)}
    hashes = zip(SLOTS, st.query_params.get(HASHES, "").split("-"), strict=False)
    opening, policy = Opening(), None
    # A log that cannot be read may hold a release, so nothing is chosen. The banner then says what is wrong with it.
    with suppress(LogError):
        release = log.last_release() if log else None
        opening, policy = Opening() if linked else opening_runs(listed, release), opening_policy(listed, release)
    st.session_state.update(_seen=dict(hashes), _opening=opening, _folders_policy=policy)
    opened = {"baseline": opening.baseline, "candidate": opening.candidate, "questions": opening.questions}
    opened["reviews"] = opening_reviews(listed)
    opened["policy"] = policy if listed.policies else _DEFAULT_RULES
    filled = {slot: name for slot, name in opened.items() if name and slot not in linked}
    if not comparison_link.was_followed_back():
        comparison_link.write(filled)
    return _UNCHOSEN | filled | linked
