"""The upload boxes, and the files that they hold."""

from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st
from streamlit.typing import UploadedFile

from gate.ui.files import SLOTS, File

_ABOUT = {
    "baseline": "The run that is live now, or one file that holds both runs. CSV, Excel, JSON, Parquet, or the "
    "results of promptfoo, Inspect, DeepEval, Ragas, Azure, lm-eval or JUnit; "
    f"up to {st.get_option('server.maxUploadSize'):,} MB.",
    "candidate": "The run that you want to ship.",
    "policy": "The rules, as TOML. Without one, the four default rules apply.",
    "questions": "The frozen list of questions, with id, group and critical.",
}


@dataclass
class _Box:
    key: str = field(default_factory=lambda: uuid4().hex)
    file: File | None = None

    def take_upload(self) -> None:
        # For the one run after a jump between pages, Streamlit forgets an uploader that the browser still shows.
        if self.key not in st.session_state:
            return
        upload = st.session_state[self.key]
        if not isinstance(upload, UploadedFile):
            self.file = None
            return
        if self.file is None or self.file.key != upload.file_id:
            self.file = File(upload.file_id, upload.name, upload.getvalue())
        # Drawing an uploader copies its value, which for a large file would be most of each click.
        upload.truncate(0)


class Uploads:
    def __init__(self) -> None:
        self._boxes = {slot: _Box() for slot in SLOTS}

    @property
    def files(self) -> dict[str, File]:
        return {slot: box.file for slot, box in self._boxes.items() if box.file is not None}

    @property
    def waiting(self) -> str:
        if "baseline" in self.files:
            return ""
        if "candidate" in self.files:
            return "Now upload the baseline run in the sidebar."
        return (
            "Upload a baseline run and a candidate run in the sidebar. Uploads are not stored, so a reload loses them."
        )

    def take(self) -> None:
        """Reads the boxes. Call it before `draw`."""
        for box in self._boxes.values():
            box.take_upload()

    def draw(self, on_new_files: Callable[[], None]) -> None:
        def on_change() -> None:
            # Streamlit also reports a change when it remembers an uploader again.
            before = self.files
            self.take()
            if self.files != before:
                on_new_files()

        def draw_box(slot: str, label: str) -> None:
            with st.container(key=f"upload_{slot}"):
                st.file_uploader(label, key=self._boxes[slot].key, help=_ABOUT[slot], on_change=on_change)

        for slot in ("baseline", "candidate"):
            draw_box(slot, SLOTS[slot])
        no_run = self.files.keys().isdisjoint({"baseline", "candidate"})
        st.button("Swap the two", icon=":material/swap_vert:", type="tertiary", disabled=no_run, on_click=self._swap)
        for slot in ("policy", "questions"):
            draw_box(slot, f"{SLOTS[slot]} (optional)")

    def _swap(self) -> None:
        """The boxes change places with their files in them, so the first is always the baseline."""
        boxes = self._boxes
        boxes["baseline"], boxes["candidate"] = boxes["candidate"], boxes["baseline"]


def current() -> Uploads:
    uploads: Uploads = st.session_state.setdefault("_uploads", Uploads())
    return uploads
