"""What the made-up sections share: presets, fields, reading them, and taking a case away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import streamlit as st

from gate.lab.case import Case
from gate.lab.fields import Typed
from gate.lab.presets import Preset
from gate.present.markup import join, tag
from gate.ui import session, show

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Bench(Generic[T]):
    name: str
    presets: Sequence[Preset]
    """The first one fills the fields to begin with."""
    read: Callable[[Typed], T]

    @property
    def typed(self) -> Typed:
        first = self.presets[0].typed
        return {label: st.session_state.setdefault(self._key(label), text) for label, text in first.items()}

    def fill(self, typed: Typed) -> None:
        st.session_state.update({self._key(label): text for label, text in typed.items()})

    def draw_presets(self) -> None:
        shown = next((preset for preset in self.presets if preset.typed == self.typed), None)
        with st.container(horizontal=True, gap="xsmall"):
            for preset in self.presets:
                st.button(
                    preset.title,
                    key=self._key(preset.title),
                    type="primary" if preset is shown else "secondary",
                    on_click=self.fill,
                    args=(preset.typed,),
                )
        # Always there, so that typing does not move the fields from under the pointer.
        own = join([tag("b", "Your own numbers. "), "Pick a preset to get back to a worked example."])
        show.note(own if shown is None else join([tag("b", "Notice: "), shown.notice]), "whatif")

    def field(self, label: str, about: str | None = None, width: int | Literal["stretch"] = "stretch") -> None:
        """Text, not a number input, which would round what was typed to a float before the lab saw it."""
        st.text_input(label, key=self._key(label), help=about, width=width, persist_state="session", autocomplete="off")

    def subject(self) -> T | None:
        """What the fields describe. If they make no sense, the page says why."""
        try:
            return self.keep("subject", lambda: self.read(self.typed))
        except ValueError as error:
            show.note(str(error), "undecided")
            return None

    def keep(self, name: str, build: Callable[[], U]) -> U:
        return session.keep(self._key(name), self.typed, build)

    def _key(self, name: str) -> str:
        return f"lab {self.name} {name}"


def take_away(case: Case, key: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        opened = st.button("Open in what-if", key=f"lab {key} what-if", icon=":material/science:", type="tertiary")
        st.download_button(
            "Download as two runs",
            case.zipped,
            "synthetic-lab-case.zip",
            key=f"lab {key} download",
            help="Two synthetic CSV files and their policy, for `gate check`.",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
    if opened:
        st.session_state["_what_if_case"] = case.title, case.decision
        st.switch_page("pages/policy.py")
