"""How one policy differs from another, and which differences let more through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gate.base import toml_text
from gate.base.display import listing, name_ids, shorten
from gate.base.names import fold
from gate.pairing.question_fields import ONLY_GROUP
from gate.policy.model import Policy
from gate.rules.definition import Rule, Settings
from gate.rules.labels import LABELS, of_rule
from gate.rules.settings import Setting


@dataclass(frozen=True)
class Difference:
    text: str
    loosens: bool | None
    """None where it could go either way, as another weight or column can."""


def differences(old: Policy, new: Policy) -> list[Difference]:
    return [*_coverage(old, new), *_left_out(old, new), *_rules(old, new), *_inputs(old, new)]


def by_direction(found: Sequence[Difference], titles: Mapping[str, bool | None]) -> list[str]:
    """A sentence under each title, for the differences that loosen, tighten, or could do either."""
    return [
        f"{title}: {listing(texts, most=6)}."
        for title, loosens in titles.items()
        if (texts := [difference.text for difference in found if difference.loosens is loosens])
    ]


def _changed(subject: str, old: object, new: object, loosens: bool | None) -> Iterator[Difference]:
    if old == new:
        return
    before, after = (None if value is None else shorten(toml_text.value(value)) for value in (old, new))
    how = (
        f"set to {after}"
        if old is None
        else f"removed (it was {before})"
        if new is None
        else f"from {before} to {after}"
    )
    yield Difference(f"{subject} {how}", loosens)


def _coverage(old: Policy, new: Policy) -> Iterator[Difference]:
    before, after = (set(map(fold, policy.groups or ())) for policy in (old, new))
    if before != after:
        # Declaring the one group "all" lets runs without groups pass; a longer list admits more groups.
        stricter = not before and after != {ONLY_GROUP}
        yield from _changed(
            f"the {LABELS['groups']}", old.groups, new.groups, False if stricter else bool(before - after) or None
        )
    needs_fewer = new.min_per_group < old.min_per_group
    yield from _changed(f"the {LABELS['min_per_group']}", old.min_per_group, new.min_per_group, needs_fewer)
    # Worst-case can pass runs that would otherwise stay undecided.
    yield from _changed(f"the {LABELS['unscored']}", old.unscored, new.unscored, new.unscored == "worst-case")
    for name in {fold(name): name for name in (*old.weights, *new.weights)}.values():
        yield from _changed(f"the weight of {name}", old.counting.weight(name), new.counting.weight(name), None)


def _left_out(old: Policy, new: Policy) -> Iterator[Difference]:
    yield from _changed(
        f"the {LABELS['new_questions']}", old.new_questions, new.new_questions, new.allowance.reports_new
    )
    yield from _changed(f"the {LABELS['max_gaps']}", old.max_gaps, new.max_gaps, new.max_gaps > old.max_gaps)
    for policy, other, how in ((new, old, "now"), (old, new, "no longer")):
        if ids := sorted(policy.set_aside.keys() - other.set_aside.keys()):
            yield Difference(f"{name_ids(ids, len(ids))} {how} set aside", loosens=policy is new)


def _rules(old: Policy, new: Policy) -> Iterator[Difference]:
    for name, rule in (old.definitions | new.definitions).items():
        if (name in old.rules) != (name in new.rules):
            state = f"on (blocks if {rule.describe(new.rules[name])})" if name in new.rules else "off"
            yield Difference(f"“{rule.title}” switched {state}", name in old.rules)
        elif name in new.rules:
            yield from _settings(rule, old.rules[name], new.rules[name])


def _settings(rule: Rule, old: Settings, new: Settings) -> Iterator[Difference]:
    for key, setting in rule.settings.items():
        if key != "per_group":
            yield from _changed(of_rule(rule.title, key), old[key], new[key], _loosens(key, setting, old, new))
            continue
        for group in {fold(name): name for name in (*old[key], *new[key])}.values():
            before, after = (_limit_of(group, own[key], own["max_drop"]) for own in (old, new))
            yield from _changed(f"{of_rule(rule.title, 'max_drop')} in {group}", before, after, after > before)


def _loosens(key: str, setting: Setting, old: Settings, new: Settings) -> bool | None:
    if key == "better":
        return True
    looser = setting.looser
    if key == "pass_mark" and old[key] is not None and new[key] is not None:
        looser = "lower" if new["better"] == "higher" else "higher"
    if looser is None:
        return None
    # A limit that is taken away lets everything through.
    return new[key] is None if None in (old[key], new[key]) else (new[key] > old[key]) == (looser == "higher")


def _limit_of(group: str, limits: Mapping[str, Any], default: Any) -> Any:
    return next((limit for name, limit in limits.items() if fold(name) == fold(group)), default)


def _inputs(old: Policy, new: Policy) -> Iterator[Difference]:
    for name in {fold(name): name for name in (*old.ignore, *new.ignore)}.values():
        was_ignored, is_ignored = (fold(name) in map(fold, policy.ignore) for policy in (old, new))
        if was_ignored != is_ignored:
            yield Difference(f"{shorten(name)} is {'now' if is_ignored else 'no longer'} ignored", loosens=is_ignored)
    for rule in (rule for rule in new.scores if rule.name in old.rules):
        was, now = (policy.plan.columns[rule.name][0].to_document() for policy in (old, new))
        yield from _changed(of_rule(rule.title, "column"), was, now, None)
    for table, subject in (("columns", "the column for {}"), ("where", "the rows read as {}")):
        before, after = (policy.to_document().get(table, {}) for policy in (old, new))
        for key in {**before, **after}:
            yield from _changed(subject.format(key), before.get(key), after.get(key), None)
