"""What a column is used for, in the policy file's own keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gate.pairing.inventory import Role


@dataclass(frozen=True)
class Use:
    role: str | None
    """A field, or the `Role` of a score, a cost, a column that is ignored or one that is shown. None while open."""
    entry: Mapping[str, object] = field(default_factory=dict)
    """Its test, unit or limits. A value that only the user can give is None."""
    why: str = field(default="", compare=False)
    may_be: str | None = field(default=None, compare=False)
    """A field that it might hold. While it might, that field's rule is not proposed as off."""

    @property
    def is_open(self) -> bool:
        return self.role is None or None in self.entry.values()

    @property
    def judges_answers(self) -> bool:
        return self.role in ("ok", Role.SCORE)
