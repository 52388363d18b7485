"""The loaded runs under the three arithmetics."""

from markupsafe import Markup

from gate.base.display import listing, sentence
from gate.judge.decision import Decision
from gate.judge.three_ways import ThreeWays, three_ways, verdicts
from gate.lab.verdicts import frame, gate_mark, working_table, would
from gate.lab.working import title_of, workings
from gate.measure.figures import Figures
from gate.present.markup import join, tag


def your_runs(decision: Decision, figures: Figures) -> Markup:
    ways, reading = three_ways(figures, decision.policy, decision.rules), decision.policy.counting.read_as
    compared = [way for way in ways if way.decimal.comparison]
    others = [way.decimal.title for way in ways if not way.decimal.comparison]
    rest = f"No value is held against a limit here, so nothing can differ: {listing(others, most=len(others))}."
    return tag(
        "div",
        _summary(ways, reading),
        *(_rule(way, reading) for way in compared),
        tag("p", rest, classes="pg-text pg-quiet pg-small") if others else None,
        classes="pg-stack",
    )


def _summary(ways: list[ThreeWays], reading: str) -> Markup:
    found = verdicts(ways)
    disputed = [way.decimal.title.lower() for way in ways if not _agree(way)]
    headline = "All three verdicts agree." if len(set(found.values())) == 1 else "The verdicts disagree."
    why = f" The arithmetic decides {listing(disputed, most=len(disputed))}." if disputed else ""
    each = (
        tag("div", would(verdict), tag("b", title_of(name)), " ", gate_mark() if name == reading else None)
        for name, verdict in found.items()
    )
    caption = join([tag("b", headline), why, " Only the verdict at the top counts."])
    return frame("Your runs, recomputed", caption, tag("div", *each, classes="pg-row"))


def _rule(way: ThreeWays, reading: str) -> Markup:
    found = workings(way)
    official = way.binary if reading == "binary" else way.decimal
    caption = join([tag("b", "All agree. " if _agree(way) else "They disagree. "), sentence(official.clause)])
    return frame(official.title, caption, working_table(list(found.values()), found[reading], fractions="all"))


def _agree(way: ThreeWays) -> bool:
    return len(set(verdicts([way]).values())) == 1
