"""A ranking in words, as the page and the command give it."""

from gate.base.display import abridge, amounts, change_of, count, listing, shorten, span, title_of
from gate.base.measures import Measure
from gate.measure.uncertainty import ALPHA
from gate.present.tables import TextTable
from gate.ranking.outcome import Outcome, Result
from gate.ranking.ranking import VERDICTS, Ranking

_MOST_NAMED = 6
_COUNTED = {"pass": "passed", "undecided": "undecided", "block": "blocked"}


def title(measure: Measure) -> str:
    return abridge(title_of(measure), 60) if measure.is_averaged else "p95 latency"


def in_a_sentence(measure: Measure) -> str:
    return title(measure).lower() if measure.is_field else title(measure)


def headline(ranking: Ranking) -> str:
    verdicts = [own.verdict for own in ranking.candidates]
    counts = listing([f"{verdicts.count(own):,} {_COUNTED[own]}" for own in VERDICTS if own in verdicts])
    tally = f"{count(len(verdicts), 'candidate')} against {shorten(ranking.baseline)}: {counts}."
    if ranking.winner is None:
        return f"No candidate may ship. {tally}"
    by = f" by {in_a_sentence(ranking.by)}" if ranking.by else ""
    standing = f"is the best{by} of those that pass" if verdicts.count("pass") > 1 else "is the only one that passes"
    return f"{shorten(ranking.winner.name)} {standing}. {tally}"


def cautions(ranking: Ranking) -> list[str]:
    found = []
    if ranking.by and ranking.rivals:
        best, by = shorten(ranking.measured[0].name), in_a_sentence(ranking.by)
        if tied := [shorten(name, 60) for name in ranking.tied_with_best]:
            passes, are = ("passes", "is") if len(tied) == 1 else ("pass", "are")
            found.append(
                f"On {by}, {listing(tied, most=_MOST_NAMED)} {are} within chance of {best}, and also {passes}. "
                "That does not show that they are equal."
            )
        else:
            found.append(f"On {by}, {best} differs beyond chance from every other run that passes.")
    if ranking.winner is not None and len(ranking.candidates) > 1:
        found.append(
            "The best of several tries is partly lucky, and so looks better than it is. "
            "Confirm it on a fresh run before you ship it."
        )
    return found


def against_best(ranking: Ranking, outcome: Outcome) -> str:
    if outcome.verdict == "block":
        return "may not ship"
    if ranking.by is None or outcome.name not in ranking.p_against_best:
        return "the top run" if ranking.p_against_best and outcome is ranking.measured[0] else ""
    if ranking.p_against_best[outcome.name] >= ALPHA:
        return "within chance"
    own, best = (run.measures[ranking.by.name].candidate for run in (outcome, ranking.measured[0]))
    return "behind it" if ranking.by.worsening(own - best) > 0 else "ahead of it" if own != best else "differs"


def value(result: Result) -> str:
    return amounts(result.measure, result.candidate)[0]


def change(result: Result) -> str:
    text = change_of(result.measure, result.change)
    return f"{text} ({span(result.measure, *result.interval)})" if result.interval else text


def why_not(outcome: Outcome) -> str:
    """Where nothing can be compared, the headline only counts the problems."""
    return " ".join([outcome.headline, *([] if outcome.measures else outcome.problems[:1])])


def table(ranking: Ranking) -> TextTable:
    runs, by = ranking.candidates, ranking.by
    columns = {"Candidate": [shorten(own.name, 60) for own in runs], "Verdict": [own.verdict.upper() for own in runs]}
    if by is None:
        return columns
    results = [own.measures.get(by.name) for own in runs]
    return columns | {
        f"By {in_a_sentence(by)}": [value(own) if own else "" for own in results],
        "Change (likely range)": [change(own) if own else "" for own in results],
        "Against the top run": [against_best(ranking, own) for own in runs],
        "Regressed": ["" if own.regressions is None else f"{own.regressions:,}" for own in runs],
        "Fixed": ["" if own.fixes is None else f"{own.fixes:,}" for own in runs],
    }
