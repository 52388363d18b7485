"""One offline HTML file: no script, no request."""

from pathlib import Path

import altair as alt
import vl_convert
from markupsafe import Markup

from gate.base.display import percentile_name
from gate.base.measures import OK
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.policy.file import to_toml
from gate.present import charts
from gate.present.banner import banner
from gate.present.markup import bullets, join, stylesheet, table, tag
from gate.present.mean_bars import mean_bars
from gate.reports import content
from gate.reports.content import Section
from gate.reports.formats import Extras
from gate.review import log_words

_MOST_ROWS = 100
_MOST_CHARTED = 8
_LONGEST_POLICY = 10_000
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def render(decision: Decision, extras: Extras) -> str:
    head = tag(
        "head",
        _HEAD,
        tag("title", f"{decision.verdict.upper()} · Paired Gate"),
        stylesheet(Path(__file__).with_name("report.css")),
    )
    body = tag(
        "body",
        tag("h1", "May this change ship?"),
        banner(
            decision,
            label=extras.label,
            warnings=list(log_words.other_policies(decision, extras.entries)),
            sign_offs=log_words.last_sign_off(decision, extras.entries),
        ),
        *(tag("p", line) for line in content.lead(decision)),
        _charts(decision, decision.figures) if decision.figures else None,
        *map(_section, content.evidence(decision, extras, _MOST_ROWS)),
        *map(_section, content.provenance(decision, _MOST_ROWS)),
        None if decision.policy.problem else _policy(to_toml(decision.policy)),
    )
    return f'<!doctype html>\n<html lang="en">{head}{body}</html>\n'


def _section(section: Section) -> Markup:
    lines = bullets(section.lines) if len(section.lines) > 1 else join(tag("p", line) for line in section.lines)
    cut = tag("p", section.cut, classes="pg-quiet") if section.cut else None
    return tag("section", tag("h2", section.title), lines, table(section.table) if section.table else None, cut)


def _policy(text: str) -> Markup:
    cut = "\n# Cut here; the JSON report has the whole policy." if len(text) > _LONGEST_POLICY else None
    return tag("section", tag("h2", "Policy"), tag("pre", text[:_LONGEST_POLICY], cut))


def _charts(decision: Decision, figures: Figures) -> Markup:
    title = f"Pass rate, with the {_MOST_CHARTED} worst groups" if len(figures.groups) > _MOST_CHARTED else "Pass rate"
    drawn = [_figure(title, mean_bars(figures, OK, _MOST_CHARTED), 340)] if figures.paired.has_pass_rates else []
    before, after = (figures.percentile(side, figures.gated_percentile) for side in figures.paired.sides)
    if before and after:
        latency = charts.latency_bars(
            [found.ms(decision.policy.counting.read_as) for found in (before, after)],
            decision.latency_limit,
            figures.latency_unit,
        )
        drawn.append(_figure(f"{percentile_name(figures.gated_percentile)} latency", latency, 190))
    return tag("div", *drawn, classes="pg-figures")


def _figure(title: str, chart: alt.TopLevelMixin, width: int) -> Markup:
    """Static SVG: Altair's own HTML needs a script, and lets a label close its tag."""
    spec = charts.spec_of(chart) | {
        "width": width,
        "config": {"view": {"stroke": None}, "axis": {"labelFontSize": 12, "labelPadding": 6}},
    }
    return tag("figure", tag("h2", title), Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])))
