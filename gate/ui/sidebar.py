"""Where the runs come from: uploads, the server's folder or a sample."""

from typing import cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gate.base.samples import Sample, samples
from gate.present.markup import tag
from gate.ui import access, folder_picker, show
from gate.ui.files import SLOTS, Choice, File
from gate.ui.folder_picker import FOLDER

UPLOADS = "Your uploads"

_RUNS = ("baseline", "candidate")
_ABOUT = {
    "baseline": "The run that is live now, or one file that holds both runs. CSV, Excel, JSON, Parquet, or the "
    "results of promptfoo, Inspect, DeepEval, Ragas, Azure, lm-eval or JUnit; "
    f"up to {st.get_option('server.maxUploadSize'):,} MB.",
    "candidate": "The run that you want to ship.",
    "policy": "The rules, as TOML. Without one, the four default rules apply.",
    "questions": "The frozen list of questions, with id, group and critical.",
}

# Streamlit copies every widget's value on every click, which for large uploads is most of the click.
# Nothing here writes to an upload or moves its position, so it can be its own copy.
UploadedFile.__deepcopy__ = lambda upload, _: upload  # type: ignore[attr-defined]


def choose() -> Choice:
    granted = access.current()
    by_label = {f"Sample: {sample.title}": sample for sample in samples()}
    options = [UPLOADS, *[FOLDER] * access.has_folder(), *by_label]
    with st.sidebar:
        show.text(tag("b", "Paired Gate", classes="pg-line pg-question"), "May this change ship?")
        access.account(granted)
        # In the URL, so that a reload which loses the uploads cannot fall back to the sample.
        source = st.selectbox("Showing", options, index=1, key="show", bind="query-params", filter_mode=None)
        about_source = st.container()
        with st.expander("Upload runs", source == UPLOADS) if access.has_folder() else st.container():
            uploads = _uploads()
        if source == UPLOADS:
            return Choice(source, uploads, waiting=_missing(uploads))
        with about_source:
            if uploads:
                show.note("Your uploads are kept, but play no part in this.")
            if source != FOLDER:
                return _sample(source, by_label[source])
            return (
                folder_picker.choose(granted.folder) if granted.folder else Choice(source, {}, waiting=granted.refusal)
            )


def _sample(source: str, sample: Sample) -> Choice:
    show.text(sample.story, quiet=True)
    st.download_button(
        "Download as a template",
        sample.zipped,
        f"synthetic-{sample.folder}.zip",
        icon=":material/download:",
        type="tertiary",
        on_click="ignore",
    )
    return Choice(
        source, {slot: File.at(path, path.name) for slot, path in sample.paths.items()}, "Sample, synthetic data"
    )


def _show_uploads() -> None:
    st.session_state["show"] = UPLOADS


def _uploader(box: str, slot: str) -> File | None:
    """A swap changes which slot a box fills, and its label with it."""
    key, kept = f"upload_{box}", st.session_state.setdefault("_uploads", {})
    # For the one run after a jump between pages, Streamlit forgets an uploader that the browser still shows.
    forgotten = key not in st.session_state
    label = SLOTS[slot] + " (optional)" * (slot not in _RUNS)
    upload = st.file_uploader(label, key=key, help=_ABOUT[slot], on_change=_on_upload, args=(box,))
    if not forgotten:
        kept[box] = upload and File(upload.file_id, upload.name, upload.getvalue)
    return cast(File | None, kept.get(box))


def _on_upload(box: str) -> None:
    upload, known = st.session_state[f"upload_{box}"], st.session_state["_uploads"].get(box)
    if upload is None or known is None or upload.file_id != known.key:
        _show_uploads()


def _swap() -> None:
    _show_uploads()
    st.session_state["_swapped"] ^= True


def _uploads() -> dict[str, File]:
    swapped = st.session_state.setdefault("_swapped", False)
    chosen = {slot: _uploader(box, slot) for box, slot in zip(_RUNS, _RUNS[::-1] if swapped else _RUNS, strict=True)}
    can_swap = swapped or any(chosen.values())
    st.button("Swap the two", icon=":material/swap_vert:", type="tertiary", disabled=not can_swap, on_click=_swap)
    chosen |= {slot: _uploader(slot, slot) for slot in ("policy", "questions")}
    return {slot: file for slot, file in chosen.items() if file is not None}


def _missing(uploads: dict[str, File]) -> str:
    if "baseline" in uploads:
        return ""
    if "candidate" in uploads:
        return "Now upload the baseline run in the sidebar."
    return "Upload a baseline run and a candidate run in the sidebar. Uploads are not stored, so a reload loses them."
