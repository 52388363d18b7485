"""The upload boxes, and the files that they hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from gate.base.display import abridge, listing
from gate.present.markup import tag
from gate.ranking.candidates import told_apart
from gate.ui import show
from gate.ui.files import SLOTS, Choice, File

CANDIDATE_KEY = "uploaded_candidate"

_MORE = "more"
_RUNS = ("baseline", "candidate")
_ABOUT = {
    "baseline": "The run that is live now, or one file that holds both runs. CSV, Excel, JSON, Parquet, or the "
    "results of promptfoo, Inspect, DeepEval, Ragas, Azure, lm-eval or JUnit; "
    f"up to {st.get_option('server.maxUploadSize'):,} MB. Files that are dropped together are read as one run.",
    "candidate": "The run that you want to ship. Files that are dropped together are read as one run.",
    "policy": "The rules, as TOML. Without one, the four default rules apply.",
    "questions": "The frozen list of questions, with id, group and critical.",
    "reviews": "The project's reviews file. An answer that it has judged needs no second review.",
    _MORE: "Each file is one more candidate against the same baseline. The Runs page ranks them all.",
}


@dataclass
class _Box:
    """Its uploader is emptied after each drop. One that kept its files would add the next candidate to the last."""

    key: str = field(default_factory=lambda: uuid4().hex)
    files: list[File] = field(default_factory=list)
    collects: bool = False
    """Whether each upload is one more run. In any other box, a drop is one file and replaces the last."""

    def take_upload(self) -> None:
        value = st.session_state.get(self.key)
        uploads = [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, UploadedFile)]
        if not uploads:
            return
        held = [(own.name, own.getvalue()) for own in uploads]
        if self.collects:
            self.files += [File(uuid4(), name, content) for name, content in held]
        else:
            name = listing(sorted(own.name for own in uploads), most=2)
            self.files = [File(self.key, name, held if len(held) > 1 else held[0][1])]
        self.key = uuid4().hex
        _release(uploads)

    def empty(self) -> None:
        self.files = []


def _release(uploads: Sequence[UploadedFile]) -> None:
    """Streamlit would keep its own copy until the session ends. Its chat input lets go of uploads in this way."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for upload in uploads:
            context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)


class Uploads:
    def __init__(self) -> None:
        self._boxes = {slot: _Box() for slot in SLOTS} | {_MORE: _Box(collects=True)}

    @property
    def files(self) -> dict[str, File]:
        """The first in each box."""
        return {slot: box.files[0] for slot, box in self._boxes.items() if box.files}

    def choose(self, source: str) -> Choice:
        """With several candidates, a list says which one the verdict is for."""
        uploaded = [*self._boxes["candidate"].files, *self._boxes[_MORE].files]
        names = told_apart([file.name for file in uploaded])
        runs = {name: replace(file, name=name) for name, file in zip(names, uploaded, strict=True)}
        chosen = {slot: file for slot, file in self.files.items() if slot in SLOTS}
        if self._boxes[_MORE].files:
            chosen["candidate"] = runs[st.selectbox("The verdict is for", names, key=CANDIDATE_KEY)]
        return Choice(source, chosen, waiting=self.waiting, runs=runs)

    @property
    def waiting(self) -> str:
        if "baseline" in self.files:
            return ""
        if "candidate" in self.files:
            return "Now upload the baseline run in the sidebar."
        return (
            "Upload a baseline run and a candidate run in the sidebar. Uploads are not stored, so a reload loses them."
        )

    def draw(self, on_new_files: Callable[[], None]) -> None:
        def on_change(box: _Box) -> None:
            box.take_upload()
            if box is self._boxes["candidate"]:
                self._judge_the_candidate_box()
            on_new_files()

        def draw_box(slot: str, label: str) -> None:
            box = self._boxes[slot]
            with st.container(key=f"upload_{slot}", gap=None):
                st.file_uploader(
                    label,
                    key=box.key,
                    accept_multiple_files=slot in (*_RUNS, _MORE),
                    help=_ABOUT[slot],
                    on_change=on_change,
                    args=(box,),
                )
                if held := listing([file.name for file in box.files], most=2):
                    name, action = st.columns([5, 2], gap="xsmall", vertical_alignment="center")
                    with name:
                        show.text(tag("span", abridge(held, 60), classes="pg-upload"))
                    action.button("Remove", key=f"remove_{slot}", type="tertiary", on_click=box.empty)

        for slot in _RUNS:
            draw_box(slot, SLOTS[slot])
        no_run = self.files.keys().isdisjoint(_RUNS)
        st.button("Swap the two", icon=":material/swap_vert:", type="tertiary", disabled=no_run, on_click=self._swap)
        for slot in ("policy", "questions", "reviews"):
            draw_box(slot, f"{SLOTS[slot]} (optional)")
        draw_box(_MORE, "More candidates (optional)")

    def _swap(self) -> None:
        first, second = (self._boxes[slot] for slot in _RUNS)
        first.files, second.files = second.files, first.files
        self._judge_the_candidate_box()

    def _judge_the_candidate_box(self) -> None:
        for file in self._boxes["candidate"].files:
            st.session_state[CANDIDATE_KEY] = file.name


def current() -> Uploads:
    uploads: Uploads = st.session_state.setdefault("_uploads", Uploads())
    return uploads
