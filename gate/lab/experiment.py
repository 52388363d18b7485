"""The one shape of an experiment, and the search for more cases on which its workings disagree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from gate.lab.case import Case
from gate.lab.fields import TextField
from gate.lab.working import Working, disagree

Typed = Mapping[str, str]
"""The text of each field, by its key."""
Worked = tuple[Case, list[Working]]
"""The first working is the gate's own."""

TRIES = 100


@dataclass(frozen=True, kw_only=True)
class LabExample:
    title: str
    notice: str
    typed: Typed


@dataclass(frozen=True, kw_only=True)
class Experiment:
    key: str
    title: str
    introduction: str
    fields: Sequence[TextField]
    examples: Sequence[LabExample]
    """The first fills the fields to begin with."""
    work: Callable[..., Worked]
    """Takes each field's value under its key. Raises a ValueError, with a sentence, if they make no case."""
    vary: Callable[..., Typed]
    """Takes a `Random`, then the same values. Gives new text for some fields, likely to be a close call."""

    def values(self, typed: Typed) -> dict[str, object]:
        return {field.key: field.value(typed[field.key]) for field in self.fields}

    def worked(self, typed: Typed) -> Worked:
        return self.work(**self.values(typed))

    def find_another(self, typed: Typed, seed: int) -> Typed | None:
        """A variation on which the workings disagree, or None if none of the tries is one."""
        values, random = self.values(typed), Random(seed)
        for _ in range(TRIES):
            varied = {**typed, **self.vary(random, **values)}
            # A variation may fall outside what a field takes.
            with suppress(ValueError):
                _case, workings = self.worked(varied)
                if varied != typed and disagree(workings):
                    return varied
        return None


def listed(numbers: Iterable[object]) -> str:
    return ", ".join(map(str, numbers))
