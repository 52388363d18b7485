"""One question's two answers, side by side."""

from collections.abc import Mapping

from markupsafe import Markup

from gate.base.display import count, duration
from gate.explore.question_detail import Span, Trial, compare_evidence, word_diff
from gate.present.banner import SIGNS
from gate.present.markup import bullets, join, table, tag

_MOST_PASSAGES = 30
_LONGEST_TEXT = 20_000
_TONES = {"pass": "pass", "fail": "block", "unscored": "undecided", "": "neutral"}
_LEAKED = {
    "pass": "leaked (the judge passed it)",
    "fail": "leaked (the judge failed it)",
    "unscored": "leaked (unscored)",
}
_WHY_HIDDEN = {
    True: "Hidden, because this answer leaked.",
    False: "No leak is recorded for this answer. It is hidden because it may hold the same text as one that leaked.",
    None: "Hidden, because an answer to this question may have leaked.",
}


def trial_words(trial: Trial) -> str:
    latency = duration(trial.latency_ms, trial.latency_unit) if trial.latency_ms else ""
    result = _LEAKED.get(trial.result, "leaked") if trial.leak else trial.result
    return " · ".join(filter(None, [result, latency]))


def answers(trials: Mapping[str, Trial], corrected: Mapping[str, str], *, hidden: bool, marked: bool = True) -> Markup:
    """By title, from left to right. `corrected` has the results that a review changed. Hidden text is not sent."""
    texts = ["" if hidden else _cut(trial.answer) for trial in trials.values()]
    spans = word_diff(*texts) if marked else [[(text, False)] if text else [] for text in texts]
    cards = zip(trials.items(), spans, ("del", "ins"), strict=True)
    return tag(
        "div",
        *(
            _card(title, trial, corrected.get(title), marked_text, mark, hidden)
            for (title, trial), marked_text, mark in cards
        ),
        classes="pg-columns",
    )


def evidence_side_by_side(left: Trial, right: Trial) -> Markup | None:
    """Without "lost" and "gained", which would say which is the baseline."""
    columns = tag("div", *(_passages(list(trial.evidence.values())) for trial in (left, right)), classes="pg-columns")
    return tag("details", tag("summary", "Evidence"), columns) if left.evidence or right.evidence else None


def evidence(before: Trial, after: Trial, *, in_both_runs: bool) -> Markup | None:
    compared = compare_evidence(before, after)
    if not (before.evidence or after.evidence):
        return None
    if not in_both_runs:
        only = tag(
            "summary", f"Only one run records evidence: {count(len(compared.lost + compared.gained), 'passage')}"
        )
        return tag("details", only, _passages(compared.lost + compared.gained))
    kept = tag("summary", f"{count(len(compared.kept), 'passage')} in both runs"), _passages(compared.kept)
    changed = (
        tag("div", tag("b", f"Evidence {verb} ({len(passages)})"), _passages(passages), classes="pg-card pg-neutral")
        for verb, passages in (("lost", compared.lost), ("gained", compared.gained))
        if passages
    )
    return tag(
        "div",
        tag("div", *changed, classes="pg-columns" if compared.lost and compared.gained else "")
        if compared.lost or compared.gained
        else None,
        tag("details", *kept) if compared.kept else None,
        classes="pg-stack",
    )


def other_columns(before: dict[str, str], after: dict[str, str]) -> Markup | None:
    names = list({**before, **after})
    columns = {"Baseline": before, "Candidate": after}
    cells = {title: [values.get(name, "")[:300] for name in names] for title, values in columns.items()}
    return tag("details", tag("summary", "Other columns"), table({"Column": names, **cells})) if names else None


def _cut(text: str) -> str:
    more = len(text) - _LONGEST_TEXT
    return text if more <= 0 else f"{text[:_LONGEST_TEXT]}… [{count(more, 'more character')} in the file]"


def _passages(passages: list[str]) -> Markup:
    more = [f"… and {len(passages) - _MOST_PASSAGES:,} more"] if len(passages) > _MOST_PASSAGES else []
    return tag("div", bullets([*map(_cut, passages[:_MOST_PASSAGES]), *more]), classes="pg-small pg-scroll")


def _card(run: str, trial: Trial, corrected: str | None, spans: list[Span], mark: str, hidden: bool) -> Markup:
    tone = "block" if trial.leak else _TONES[trial.result]
    words = trial_words(trial) if tone == "neutral" else f"{SIGNS[tone]} {trial_words(trial)}"
    labels = {words: tone}
    if corrected:
        new_tone = _TONES[corrected]
        labels = {f"as judged: {words}": "neutral", f"after review: {SIGNS[new_tone]} {corrected}": new_tone}
        tone = tone if trial.leak else new_tone
    marks = (tag("span", text, classes=f"pg-label pg-{label_tone}") for text, label_tone in labels.items() if text)
    head = tag("div", tag("b", f"{run}  "), *marks)
    if hidden or not spans:
        why = _WHY_HIDDEN[trial.leak] if hidden else "No answer recorded."
        body = tag("div", why, classes="pg-quiet")
    else:
        body = tag("div", join(tag(mark, text) if differs else text for text, differs in spans), classes="pg-answer")
    reason = tag("div", tag("b", "Grader: "), _cut(trial.reason), classes="pg-small pg-scroll")
    return tag("div", head, body, reason if trial.reason and not hidden else None, classes=f"pg-card pg-{tone}")
