"""A ranking as text, Markdown or JSON. Users store the JSON: see docs/ranking.md before changing a key."""

import json
from collections.abc import Callable

from gate.base.display import approximate, shorten
from gate.base.release import __version__
from gate.ranking import words
from gate.ranking.outcome import Outcome, Result
from gate.ranking.ranking import Ranking
from gate.reports.markdown_report import plain
from gate.reports.text_report import for_terminal

FORMAT = 1


def as_text(ranking: Ranking) -> str:
    table = words.table(ranking)
    widths = [max(map(len, [title, *cells])) for title, cells in table.items()]
    # A line that starts with a user's text could be a command to a CI runner.
    marks = ["", *(f"{place}." for place in range(1, len(ranking.candidates) + 1))]
    rows = zip(marks, [list(table), *zip(*table.values(), strict=True)], strict=True)
    lines = [f"RANKING  {words.headline(ranking)}", ""]
    lines += [f"{mark:>4} " + "  ".join(map(str.ljust, row, widths)).rstrip() for mark, row in rows]
    lines += [line for caution in words.cautions(ranking) for line in ("", caution)]
    if held := _not_passed(ranking):
        lines += ["", "Why not", *(f"  - {line}" for line in held)]
    return "".join(f"{for_terminal(line)}\n" for line in (*lines, "", _policy(ranking)))


def as_markdown(ranking: Ranking) -> str:
    table = words.table(ranking)
    rows = [map(plain, table), ["---"] * len(table), *(map(plain, row) for row in zip(*table.values(), strict=True))]
    parts = ["## Ranking", f"**{plain(words.headline(ranking))}**", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    parts += map(plain, words.cautions(ranking))
    if held := _not_passed(ranking):
        parts += ["### Why not", "\n".join(f"- {plain(line)}" for line in held)]
    return "\n\n".join([*parts, plain(_policy(ranking))]) + "\n"


def as_json(ranking: Ranking) -> str:
    document = {
        "format": FORMAT,
        "version": __version__,
        "ranked_by": ranking.by and ranking.by.name,
        "headline": words.headline(ranking),
        "cautions": words.cautions(ranking),
        "baseline": ranking.baseline,
        "policy_sha256": None if ranking.policy.problem else ranking.policy.fingerprint,
        "winner": None if ranking.winner is None else ranking.winner.name,
        "tied_with_best": ranking.tied_with_best,
        "candidates": [_candidate(ranking, own) for own in ranking.candidates],
    }
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


RENDERERS: dict[str, Callable[[Ranking], str]] = {"text": as_text, "markdown": as_markdown, "json": as_json}


def _not_passed(ranking: Ranking) -> list[str]:
    return [f"{shorten(own.name, 60)}: {words.why_not(own)}" for own in ranking.candidates if own.verdict != "pass"]


def _policy(ranking: Ranking) -> str:
    return "The policy is invalid." if ranking.policy.problem else f"Policy {ranking.policy.short_fingerprint}."


def _candidate(ranking: Ranking, outcome: Outcome) -> dict[str, object]:
    keys = ("name", "verdict", "headline", "reasons", "problems", "sha256", "rows", "regressions", "fixes")
    return {key: getattr(outcome, key) for key in keys} | {
        "p_against_best": ranking.p_against_best.get(outcome.name),
        "measures": {name: _result(own) for name, own in outcome.measures.items()},
    }


def _result(result: Result) -> dict[str, object]:
    low, high = result.interval or (None, None)
    means = {"base": approximate(result.base), "candidate": approximate(result.candidate)}
    return means | {"low": low, "high": high, "worst_group": result.worst_group}
