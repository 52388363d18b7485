"""Scores and costs against a naive reading of docs/policy.md, in loops and Fractions."""

import itertools
import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from tests.judge.test_oracle import as_csv, mean
from tests.small_runs import check, statuses

# Few values on each scale, so that sums tie. The last two need more digits than a float's sum keeps.
SHORT_SCALES = [["1", "2", "4", "5"], ["0", "0.1", "0.2", "0.3"], ["-0.7", "-0.1", "0.1", "2.5"], ["yes", "no"]]
LONG_SCALES = [["0.3", "0.30000000000000004", "0.1", "0.6666666666666666"], ["1e-12", "3e-12", "123456789.1"]]
PRICES = ["0", "0.1", "0.12", "0.0101", "0.01212"]
GAPS = ["", "NaN", "(Failed)"]
WEIGHTS = {"a": Fraction(5, 2), "b": 1, "c": 1}


def number(cell):
    return None if cell in GAPS else Fraction({"yes": "1", "no": "0"}.get(cell, cell))


def worsening(settings, before, after):
    return before - after if settings.get("better") == "higher" else after - before


def complete(asked, name):
    """(question, baseline's mean, candidate's mean), where every trial of both runs has a number."""
    cells = [[[number(trial[name]) for trial in side] for side in question["sides"]] for question in asked]
    return [(q, mean(a), mean(b)) for q, (a, b) in zip(asked, cells, strict=True) if None not in a + b]


def by_group(pairs):
    names = sorted({question["group"] for question, _, _ in pairs})
    return {name: [pair for pair in pairs if pair[0]["group"] == name] for name in names}


def means(pairs):
    return mean(before for _, before, _ in pairs), mean(after for _, _, after in pairs)


def group_average(pairs):
    groups = by_group(pairs)
    total = sum(WEIGHTS[name] for name in groups)
    return [sum(WEIGHTS[name] * means(members)[side] for name, members in groups.items()) / total for side in (0, 1)]


def figures(settings, pairs):
    """For each limit, the figure that is held against it."""
    before, after = means(pairs)
    return {
        "max_worse": max(worsening(settings, before, after), worsening(settings, *group_average(pairs))),
        "group_max_worse": max(worsening(settings, *means(members)) for members in by_group(pairs).values()),
        "floor": after,
        "ceiling": after,
        "max_ratio": after / before if before else math.inf if after else 0,
    }


def mid_p(pairs):
    changes = [after - before for _, before, after in pairs if after != before]
    sums = [abs(sum(signed)) for signed in itertools.product(*((change, -change) for change in changes))]
    seen = abs(sum(changes))
    return mean(2 * (total > seen) + (total == seen) for total in sums) / 2 if changes else 1


def worse_beyond_chance(asked, measures):
    tests = []
    for name, settings in measures.items():
        if "alpha" in settings and (pairs := complete(asked, name)):
            slices = [pairs, *(by_group(pairs).values() if len({q["group"] for q in asked}) > 1 else ())]
            tests += [(mid_p(members), name, worsening(settings, *means(members)) > 0) for members in slices]
    corrected, found = 0, set()
    for place, (p, name, is_worse) in enumerate(sorted(tests)):
        corrected = max(corrected, p * (len(tests) - place))
        if is_worse and corrected < measures[name]["alpha"]:
            found.add(name)
    return found


def status(asked, name, measures):
    settings, pairs = measures[name], complete(asked, name)
    if not pairs:
        return "not_measured"
    held = figures(settings, pairs)
    limits = {key: settings[key] for key in held if key in settings}
    if name == "cost" and not limits.keys() & {"max_ratio", "ceiling"}:
        limits["max_ratio"] = Fraction(6, 5)
    idle = "ceiling" if settings.get("better") == "higher" else "floor"
    if not limits.keys() - {idle} and not settings.keys() & {"pass_mark", "alpha"}:
        limits["max_worse"] = 0
    broken = any(held[key] < limit if key == "floor" else held[key] > limit for key, limit in limits.items())
    if broken or name in worse_beyond_chance(asked, measures):
        return "block"
    return "pass" if len(pairs) == len(asked) else "not_measured"


def passes(trial, marked):
    """None where a gap leaves it open."""
    results = [trial.get("ok", True)]
    for name, limits in marked.items():
        results.append(
            None if number(trial[name]) is None else worsening(limits, limits["pass_mark"], number(trial[name])) <= 0
        )
    return False if False in results else None if None in results else True


def naive(asked, measures, most_regressions):
    """Each rule's status, the regressions and the fixes. None where a question has no result."""
    marked = {name: limits for name, limits in measures.items() if "pass_mark" in limits}
    results = [[[passes(trial, marked) for trial in side] for side in question["sides"]] for question in asked]
    if any(None in before + after for before, after in results):
        return None
    rates = [(q, mean(before), mean(after)) for q, (before, after) in zip(asked, results, strict=True)]
    moves = [(question["id"], before - after, 0) for question, before, after in rates]
    for name, limits in measures.items():
        if name != "cost" and name not in marked:
            tolerance = limits.get("question_tolerance", 0)
            moves += [
                (q["id"], worsening(limits, before, after), tolerance) for q, before, after in complete(asked, name)
            ]
    regressed = {name for name, worse_by, tolerance in moves if worse_by > tolerance}
    fixed = {name for name, worse_by, tolerance in moves if -worse_by > tolerance} - regressed
    blocks = {"critical_regression": any(question["critical"] and question["id"] in regressed for question in asked)}
    if marked or "ok" in asked[0]["sides"][0][0]:
        blocks["macro_regression"] = group_average(rates)[1] < group_average(rates)[0]
    blocks["regression_count"] = len(regressed) > most_regressions
    want = {name: "block" if blocked else "pass" for name, blocked in blocks.items()}
    want |= dict(sorted((rule_of(name), status(asked, name, measures)) for name in measures))
    return want, sorted(regressed), sorted(fixed)


def rule_of(name):
    return f"{'costs' if name == 'cost' else 'scores'}.{name}"


def questions(random, scales):
    has_ok, gap_rate, most_trials = random.random() < 0.3, random.choice([0, 0, 0.04]), random.choice([1, 3])

    def trial(like):
        cells = {
            name: like[name] if like and random.random() < 0.6 else random.choice(scale)
            for name, scale in scales.items()
        }
        cells |= {name: random.choice(GAPS) for name in scales if random.random() < gap_rate}
        return cells | ({"ok": random.random() < 0.9} if has_ok else {})

    asked = []
    for n in range(random.randint(1, 8)):
        base = [trial(None) for _ in range(random.randint(1, most_trials))]
        about = {"id": f"q{n}", "group": random.choice("abc") if n else "a", "critical": random.random() < 0.15}
        asked.append(about | {"sides": (base, list(map(trial, base)))})
    return asked


def settings_for(random, asked, name, scale):
    """Most limits sit exactly on their figure, or a hair to either side."""
    limits = {} if name == "cost" else {"better": random.choice(["higher", "lower"])}
    pairs = complete(asked, name)
    for key, figure in figures(limits, pairs).items() if pairs else ():
        limit = figure + random.choice([0, 0, 0, 1, Fraction(1, 10**25), Fraction(-1, 10**25)])
        is_valid = {"floor": name != "cost", "ceiling": True, "max_ratio": name == "cost" and 0 < limit < math.inf}
        if random.random() < 0.3 and is_valid.get(key, limit >= 0):
            limits[key] = limit
    extras = {
        "pass_mark": number(random.choice(scale)),
        "question_tolerance": abs(number(random.choice(scale)) - number(random.choice(scale))) / random.choice([1, 3]),
    } | ({"alpha": Fraction(9, 10)} if scale in SHORT_SCALES else {})
    return limits | {key: value for key, value in extras.items() if name != "cost" and random.random() < 0.35}


def sheet(random, asked, side):
    rows = [
        {key: question[key] for key in ("id", "group", "critical")} | {"trial": attempt, **trial}
        for question in asked
        for attempt, trial in enumerate(question["sides"][side])
    ]
    return as_csv(random.sample(rows, len(rows)))


def compare_with_the_oracle(random):
    scales = {name: random.choice(SHORT_SCALES + LONG_SCALES) for name in ("x", "y")[: random.randint(1, 2)]}
    scales |= {"cost": PRICES} if random.random() < 0.5 else {}
    asked, most = questions(random, scales), random.randint(0, 5)
    measures = {name: settings_for(random, asked, name, scale) for name, scale in scales.items()}
    policy = f'off = ["leak", "latency_regression"]\nweights.a = 2.5\nrules.regression_count.max = {most}\n'
    for name, limits in measures.items():
        policy += "\n".join([f"[{rule_of(name)}]", *(f'{key} = "{value}"' for key, value in limits.items()), ""])
    decision = check(sheet(random, asked, 0), sheet(random, asked, 1), policy)
    if (expected := naive(asked, measures, most)) is None:
        assert (decision.verdict, decision.figures) == ("undecided", None)
        return
    want, regressions, fixes = expected
    assert statuses(decision) == want | {"leak": "off", "latency_regression": "off"}, policy
    assert decision.reasons == [name for name, found in want.items() if found == "block"]
    assert (decision.regressions, decision.fixes) == (regressions, fixes)
    for name in measures:
        if pairs := complete(asked, name):
            found = decision.measures[name]
            assert (found.base, found.candidate, found.questions) == (*means(pairs), len(pairs))
    if "nothing_passes" not in [problem.kind for problem in decision.problems]:
        assert decision.publish == (set(want.values()) == {"pass"})


@pytest.mark.parametrize("seed", range(4))
def test_scores_and_costs_match_the_oracle(seed):
    random = Random(seed)
    for _ in range(75):
        compare_with_the_oracle(random)


def test_a_large_run_sums_every_digit_on_other_threads_too():
    scores = np.random.default_rng(0).normal(0, 1, (2, 20_000)).tolist()
    sheets = ["id,s\n" + "".join(f"{number},{score!r}\n" for number, score in enumerate(run)) for run in scores]
    found = check(*sheets, '[scores.s]\nbetter = "higher"\nalpha = 0.05').measures["s"]
    assert [found.base, found.candidate] == [sum(Fraction(repr(score)) for score in run) / 20_000 for run in scores]
