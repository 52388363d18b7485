"""Why the verdict is what it is, in one sentence."""

from collections.abc import Iterator, Sequence

from gate.base.display import count, listing, sentence
from gate.base.problems import Problem, merged
from gate.measure.figures import Figures
from gate.rules.definition import RuleResult

_MOST_SCORES = 2


def headline(
    rules: Sequence[RuleResult],
    figures: Figures | None,
    problems: Sequence[Problem],
    caveats: Sequence[str | None],
    to_rerun: int,
) -> str:
    """`to_rerun` counts the questions without a result, where only they stand in the way. `caveats` follow a pass."""
    blocks = list(_blocks(rules))
    if figures is None and to_rerun:
        lacking = f"{count(to_rerun, 'question lacks', 'questions lack')} a result in one run or both"
        blocks.append(lacking if blocks else f"there is no verdict yet: {lacking}")
    elif figures is None:
        fatal = merged(problem for problem in problems if problem.fatal)
        blocks.append(f"the runs cannot be compared: {count(len(fatal), 'problem')} to fix")
    if blocks or figures is None:
        return sentence("; ".join([*blocks[:-2], ", and ".join(blocks[-2:])]))
    if not figures.paired.judges_questions:
        return "The runs are compared, but nothing is judged yet: say which score or result decides."
    if stopping := merged(problem for problem in problems if problem.stops_pass):
        others = f", and {count(len(stopping) - 1, 'more thing')} must be settled" if stopping[1:] else ""
        return sentence(f"nothing blocks, but {stopping[0].message}{others}")
    if unmeasured := [rule.clause for rule in rules if rule.status == "not_measured"]:
        causes = listing(list(dict.fromkeys(unmeasured)), most=4)
        return sentence(f"nothing blocks, but {count(len(unmeasured), 'rule')} could not be measured: {causes}")
    return " ".join(filter(None, [_passed(rules, count(len(figures.paired), "question")), *caveats]))


def _blocks(rules: Sequence[RuleResult]) -> Iterator[str]:
    blocking = [rule for rule in rules if rule.status == "block"]
    others = [rule.name for rule in blocking if rule.rule.measure.table][_MOST_SCORES:]
    counted = others if len(others) > 1 else []
    yield from (rule.clause for rule in blocking if rule.name not in counted)
    if counted:
        yield f"{len(counted)} more measures are past their limits"


def _passed(rules: Sequence[RuleResult], questions: str) -> str:
    if off := [rule.title.lower() for rule in rules if rule.status == "off"]:
        on = len(rules) - len(off)
        passed = "The one rule that is on passes" if on == 1 else f"The {on} rules that are on pass"
        return f"{passed}, over {questions}. Switched off: {listing(off, most=len(off))}."
    return f"All {len(rules)} rules pass, over {questions}."
