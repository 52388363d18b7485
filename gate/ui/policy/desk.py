"""The what-ifs that a visitor has open. They outlast a page switch, and go when the comparison changes."""

from dataclasses import dataclass, field
from uuid import uuid4

from gate.ui import files, session
from gate.whatif.session import WhatIf, WhatIfExample


@dataclass
class Sheet:
    what_if: WhatIf
    label: str = ""
    """Where the runs came from, if they are not those in the sidebar."""
    notice: str = ""
    token: str = field(default_factory=lambda: uuid4().hex)

    def key(self, *parts: str) -> str:
        """Widgets belong to one sheet, so nothing typed for other runs can turn up in them."""
        return f"what_if_{self.token}_{parts!r}"


@dataclass
class _Desk:
    own: Sheet | None = None
    borrowed: Sheet | None = None


def _desk() -> _Desk:
    return session.derived("what-if", _Desk)


def current() -> Sheet | None:
    desk, decision = _desk(), session.current()
    if desk.own is None and decision is not None and not decision.policy.problem:
        desk.own = Sheet(WhatIf(decision, files.loaded_runs()))
    return desk.borrowed or desk.own


def open_example(example: WhatIfExample) -> None:
    _desk().borrowed = Sheet(
        example.open(), "Four-question sample, synthetic data", f"{example.title}. {example.notice}"
    )


def back_to_own() -> None:
    _desk().borrowed = None


def undo_all() -> None:
    desk = _desk()
    if (sheet := desk.borrowed) is None:
        desk.own = None
    else:
        desk.borrowed = Sheet(WhatIf(sheet.what_if.original, sheet.what_if.runs), sheet.label)
