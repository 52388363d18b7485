"""What keeps two runs from being compared, or a rule from being measured."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

MAX_EXAMPLES = 10


@dataclass(frozen=True)
class Problem:
    """One kind of fault in one file. Every text in it is plain, and may quote the file."""

    kind: str
    file: str
    message: str
    remedy: str
    count: int = 1
    examples: tuple[str, ...] = ()
    field: str | None = None
    """The field whose mapping would settle it."""
    policy_lines: str = ""
    fatal: bool = True
    """False where rates can still be computed, and only the rules that need `field` go unmeasured."""

    def __str__(self) -> str:
        where = f"{self.file}: " if self.file else ""
        more = ", ..." if self.count > len(self.examples) else ""
        examples = f": {', '.join(self.examples)}{more}" if self.examples else ""
        return f"{where}{self.message}{examples}"


def merged(problems: Iterable[Problem]) -> list[Problem]:
    """For people, the same fault in both files is one thing to read."""
    files: dict[Problem, list[str]] = {}
    for problem in problems:
        files.setdefault(replace(problem, file=""), []).append(problem.file)
    return [replace(problem, file=" and ".join(filter(None, names))) for problem, names in files.items()]


class UnreadableError(ValueError):
    """A file cannot become a table."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy
