"""The lab's supporting figures: microseconds, the sweep, the groups and the search."""

from collections.abc import Sequence
from fractions import Fraction

from markupsafe import Markup

from gate.base.display import count, listing, shorten
from gate.base.numbers import number_text, read_float
from gate.lab.digits import digits
from gate.lab.fields import listed
from gate.lab.group_average import GroupCounts
from gate.lab.latency_limit import LatencyPair
from gate.lab.search import Search, Target
from gate.lab.sweep import Sweep
from gate.lab.verdicts import LAB_CASE, frame, would
from gate.lab.working import title_of
from gate.present.markup import join, table, tag


def cut_short(pair: LatencyPair) -> str:
    return " ".join(f"A float cannot keep {typed}, so the gate reads {read}." for typed, read in pair.cut_short)


def microseconds(pair: LatencyPair) -> Markup:
    (base, candidate), ways = pair.microseconds, pair.microsecond_case.ways
    above, below = pair.ratio.as_integer_ratio()
    products = (
        ("candidate", f"{candidate:,} × {below:,} = {candidate * below:,}"),
        ("at most", f"{base:,} × {above:,} = {base * above:,}"),
    )
    cells = (join([tag("span", name, classes="pg-quiet"), tag("span", text)]) for name, text in products)
    exact = (tag("div", would(ways.status(name)), tag("b", title_of(name))) for name in ("decimal", "binary"))
    caveat = "Going back to float milliseconds brings the rounding back"
    slips = f", and here that would {ways.status('float')}." if ways.status("float") != ways.status("decimal") else "."
    return frame(
        LAB_CASE,
        f"{'' if pair.is_whole_microseconds else 'Rounded to '}{base:,} → {candidate:,} µs, ratio {above}/{below}",
        tag("div", *cells, classes="pg-digits"),
        *exact,
        tag("span", caveat + slips, classes="pg-quiet pg-small"),
    )


def sweep_table(found: Sweep) -> Markup:
    blocked = found.blocked.values()
    columns = {
        "Arithmetic": list(map(title_of, found.blocked)),
        "Wrongly blocked": [f"{len(baselines):,} of {found.pairs:,}" for baselines in blocked],
        "First at": [f"{number_text(baselines[0])} ms" if baselines else "never" for baselines in blocked],
    }
    return table(columns, "pg-numbers")


def group_rates(counts: GroupCounts) -> Markup:
    groups = counts.case.figures.groups
    columns: dict[str, Sequence[object]] = {
        "Group": [group.name for group in groups],
        "Baseline": [f"{group.base_total}/{group.questions}" for group in groups],
        "Baseline as a float": [_stored(group.base) for group in groups],
        "Candidate": [f"{group.candidate_total}/{group.questions}" for group in groups],
        "Candidate as a float": [_stored(group.candidate) for group in groups],
    }
    return table(columns)


def _stored(rate: Fraction) -> Markup:
    """The shortest form would hide that the float 0.1 is not a tenth."""
    return tag("span", shorten(digits(read_float(float(rate), "binary")), 24), classes="pg-mono")


def search_summary(found: Search, target: Target, asked: tuple[int, ...]) -> str:
    sizes = listing(list(map(str, found.sizes)), most=len(found.sizes))
    elsewhere = "" if found.sizes == asked else f"None turned up with your group sizes: this needs {target.needs}. "
    return f"{elsewhere}With groups of {sizes}: {found.hits} found in {count(found.tried, 'try', 'tries')}."


def find_label(counts: GroupCounts) -> str:
    return f"{listed(counts.base)} against {listed(counts.candidate)}"
