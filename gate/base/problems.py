"""What keeps two runs from being compared, or a rule from being measured."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

MAX_EXAMPLES = 10


@dataclass(frozen=True)
class Problem:
    """One kind of fault in one file. Every text in it is plain, and quotes cells only by way of `Withholding`."""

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
    """False where rates can still be computed."""
    stops_pass: bool = False
    """Turns a pass into undecided by itself. Any other problem that is not fatal only says why a rule is unmeasured."""

    def __str__(self) -> str:
        where = f"{self.file}: " if self.file else ""
        more = ", ..." if self.count > len(self.examples) else ""
        examples = f": {', '.join(self.examples)}{more}" if self.examples else ""
        return f"{where}{self.message}{examples}"


def unaccounted(
    kind: str, file: str, message: str, remedy: str, *, field: str | None = None, policy_lines: str = ""
) -> Problem:
    """Something that a pass cannot rest on, though a block stands. The message must read well in a headline."""
    return Problem(kind, file, message, remedy, field=field, policy_lines=policy_lines, fatal=False, stops_pass=True)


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
