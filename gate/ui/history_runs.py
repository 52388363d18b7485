"""The folder's runs, each measured against the chosen baseline, once."""

from pathlib import Path

import streamlit as st

from gate.explore.history import Point, point_of
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.readers.folder import list_folder
from gate.ui import files, session
from gate.ui.files import File

MOST_RUNS = 30


def measure(folder: Path, decision: Decision, figures: Figures) -> dict[str, Point | str]:
    """The newest files, oldest first. A file that cannot be compared has the reason in place of a point."""
    loaded = files.loaded_runs()
    baseline, questions = loaded["baseline"], loaded.get("questions")
    newest = [
        File.at(path, name)
        for name, path in list(list_folder(folder).runs.items())[:MOST_RUNS]
        if questions is None or name != questions.name
    ]
    known: dict[File, Point | str] = session.derived("history", dict)
    progress = st.empty()
    for done, file in enumerate(newest):
        if file not in known:
            progress.progress(done / len(newest), "Reading the folder's runs…")
            run = file.as_run()
            if run.sha256 == baseline.sha256:
                known[file] = Point(figures.base, figures.paired.base_passes)
            else:
                known[file] = point_of(run, baseline, figures.paired, decision.policy, questions)
    progress.empty()
    for stale in known.keys() - set(newest):
        del known[stale]
    return {file.name: known[file] for file in reversed(newest)}
