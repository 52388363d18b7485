"""A commented policy to start from. Whatever needs a decision stays a comment, so it says only what the run shows."""

import textwrap
from collections.abc import Iterable, Iterator

from gate.base import toml_text
from gate.base.display import count, listing, shorten
from gate.pairing.inventory_problems import open_columns
from gate.policy.file import parse_policy
from gate.readers.table import Table
from gate.rules import DEFAULT_RULES, RULES
from gate.rules.definition import Rule
from gate.runs import run_problems, split
from gate.runs.column_problems import no_result
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, read_run
from gate.runs.selection import select, with_part_names
from gate.runs.withholding import Withholding

_WIDTH = 100


def starter_policy(name: str, file: Table) -> str:
    """Raises UnreadableError where the run's own sheet cannot be read."""
    tables = with_part_names(file)
    if any(map(split.is_paired, tables)):
        tables = [split.paired_side(table, "base", {}) for table in tables]
    plan = ReadingPlan()
    run, withholding = read_run(name, select(tables, plan, {}, {}), plan), Withholding(tables, plan)
    to_settle = [_columns(run, withholding), _where(run, tables, withholding)]
    rest = [list(lines) for lines in (_coverage(run), _weights(run), *map(_rule, RULES.values()), *to_settle)]
    text = _written([_head(run), _groups(run), *rest])
    if parse_policy(text.encode()).problem:
        unlisted = _comment("This run's group names are too long, or too odd, to be listed in a policy.")
        text = _written([_head(run), unlisted, *rest])
    return text


def _written(parts: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, ("\n".join(map(_printable, lines)) for lines in parts))) + "\n"


def _printable(line: str) -> str:
    """An escape means the same inside a TOML string, and cannot end a comment or drive a terminal."""
    return "".join(
        sign if sign.isprintable() else f"\\u{ord(sign):04x}" if ord(sign) <= 0xFFFF else f"\\U{ord(sign):08x}"
        for sign in line
    )


def _comment(text: str) -> Iterator[str]:
    """Two marks for prose and one for a setting, so that it is plain which lines can be switched on."""
    return (f"## {line}" for line in textwrap.wrap(text, _WIDTH))


def _head(run: Run) -> Iterator[str]:
    yield from _comment(
        f"A starter policy for runs like {toml_text.value(shorten(run.name))}. Its limits are examples, not standards: "
        "settle them before you look at a candidate. To use a line that starts with one #, remove the #."
    )
    yield toml_text.line("name", "Release policy")
    yield "# " + toml_text.line("reason", "Why these limits were chosen")


def _groups(run: Run) -> Iterator[str]:
    if run.group is None:
        yield from _comment("No column gives groups. To judge all the questions as one group:")
        yield "# " + toml_text.line("groups", ["all"])
    else:
        yield from _comment(f"The {count(len(run.group[1]), 'group')} of this run. One more or fewer is undecided.")
        one_line = toml_text.line("groups", run.group[1])
        if len(one_line) <= _WIDTH:
            yield one_line
        else:
            yield from ("groups = [", *(f"    {toml_text.value(name)}," for name in run.group[1]), "]")


def _coverage(run: Run) -> Iterator[str]:
    yield from _comment("A group with fewer questions than this is undecided.")
    yield toml_text.line("min_per_group", 1)
    yield from _comment('A question with no score is undecided; "worst-case" counts it against the candidate.')
    yield toml_text.line("unscored", "undecided")
    has = {"leak": run.leak is not None, "critical": run.critical is not None, "latency": run.is_timed}
    if unmeasured := [name for name in DEFAULT_RULES if not has.get(RULES[name].needs, True)]:
        fields = listing([RULES[name].needs for name in unmeasured], most=len(unmeasured))
        yield ""
        yield from _comment(
            f"Nothing was found for {fields}, so no release can pass yet. gate check names the columns that may hold "
            "it. Only if there are none, and you mean to ship without a check, list its rule here:"
        )
        yield "# " + toml_text.line("off", unmeasured)


def _weights(run: Run) -> Iterator[str]:
    if run.group is not None:
        yield from _comment("Each group weighs 1 in the group average, unless it is named here.")
        yield "[weights]"
        yield "# " + toml_text.line(min(run.group[1], key=len)[:_WIDTH], 2)


def _rule(rule: Rule) -> Iterator[str]:
    needs_a_value = None in rule.defaults.values()
    meaning = "" if needs_a_value else f": block if {rule.describe(rule.defaults)}"
    yield from _comment(f"{rule.title} ({'on' if rule.on_by_default else 'off until it is named'}){meaning}.")
    # A default rule stays a comment too: naming it would clash with listing it in `off`.
    if rule.settings or not rule.on_by_default:
        yield f"# [rules.{rule.name}]"
    for key, setting in rule.settings.items():
        line = toml_text.line(key, "YOUR LIMIT" if setting.default is None else setting.default)
        yield f"# {line:<26}# {setting.help}"


def _columns(run: Run, withholding: Withholding) -> Iterator[str]:
    yield "[columns]"
    for field in run.columns.found:
        read_from = " and ".join(toml_text.value(shorten(name)) for name in run.columns.names_of(field))
        yield from _comment(f"{field} is read from {read_from}.")
    if not {"id", "question"} & {*run.columns.found, *run.columns.rivals}:
        yield from _comment("To settle: no column identifies the questions.")
        yield "# " + toml_text.line("id", "YOUR COLUMN")
    plan = ReadingPlan()
    lacking = [no_result(run, withholding)] if run.ok is None and "ok" not in run.columns.rivals else []
    for problem in (*lacking, *run_problems.find(run, plan, withholding), *open_columns([], [run], plan, withholding)):
        yield from _comment(f"To settle: {problem}. {problem.remedy}")
        yield from (f"# {line}" for line in problem.policy_lines.split("\n")[1:])


def _where(run: Run, tables: list[Table], withholding: Withholding) -> Iterator[str]:
    names = run.text("id") if "id" in run.columns.found else run.text("question")
    if "trial" not in run.columns.found and names is not None and len(names.unique()) < len(run):
        problem = split.which_runs(run.name, tables, withholding)
        if problem.policy_lines:
            yield from _comment(f"Questions repeat in this file: {problem}.")
            yield from (f"# {line}" for line in problem.policy_lines.split("\n"))
