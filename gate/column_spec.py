"""Where a field comes from: one entry of a policy's [columns]."""

from dataclasses import dataclass
from fractions import Fraction

Operand = bool | Fraction | str

TESTS = ("equals", "one_of", "contains", "at_least", "at_most")


@dataclass(frozen=True)
class ColumnSpec:
    column: str | None
    """None pairs by row number, which only `id` may ask for."""
    test: str | None = None
    operands: tuple[Operand, ...] = ()
    unit: str | None = None

    def to_document(self) -> str | dict[str, object]:
        """As the policy file writes it."""
        if self.column is None:
            return {"row_number": True}
        entry: dict[str, object] = {"column": self.column}
        if self.test:
            entry[self.test] = list(self.operands) if self.test == "one_of" else self.operands[0]
        if self.unit:
            entry["unit"] = self.unit
        return entry if len(entry) > 1 else self.column
