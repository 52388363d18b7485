"""Where the runs come from: uploads, the server's folder or a sample."""

from dataclasses import replace

import streamlit as st

from gate.base.app_files import Sample, samples
from gate.present.markup import tag
from gate.ui import access, account, comparison_link, folder_picker, linked_setup, show, uploads
from gate.ui.files import SLOTS, Choice, File
from gate.ui.folder_picker import FOLDER

UPLOADS = "Your uploads"


def choose() -> Choice:
    granted, uploaded = access.current(), uploads.current()
    comparison_link.apply_next_choice()
    by_label = {f"Sample: {sample.title}": sample for sample in samples()}
    options = [UPLOADS, FOLDER, *by_label] if access.has_folder() else [UPLOADS, *by_label]
    with st.sidebar:
        show.text(tag("b", "Paired Gate", classes="pg-line pg-question"), "May this change ship?")
        with st.container():
            account.draw(granted)
        # In the URL, so that a reload which loses the uploads cannot fall back to the sample.
        source = st.selectbox("Showing", options, index=1, key="show", bind="query-params", filter_mode=None)
        about_source = st.container()
        # Files in view would be taken for the ones judged.
        set_aside = source != UPLOADS and bool(uploaded.files)
        with (
            st.container(key="hidden-uploads" if set_aside else "uploads"),
            st.expander("Upload runs", source == UPLOADS) if access.has_folder() else st.container(),
        ):
            uploaded.draw(on_new_files=_show_uploads)
        if source == UPLOADS:
            with about_source:
                return uploaded.choose(source)
        with about_source:
            if set_aside:
                st.button("Show your uploads", on_click=_show_uploads)
            choice = _folder(granted) if source == FOLDER else _sample(source, by_label[source])
            choice = linked_setup.taken_from_link(choice)
    return replace(choice, uploads_set_aside=set_aside)


def _show_uploads() -> None:
    st.session_state["show"] = UPLOADS


def _folder(granted: access.Access) -> Choice:
    if granted.folder:
        return folder_picker.choose(granted.folder, granted.log)
    comparison_link.keep_for_sign_in([*SLOTS, folder_picker.HASHES])
    return Choice(FOLDER, {}, waiting=granted.refusal)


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
