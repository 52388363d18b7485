import tomllib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.explore.question_list import QuestionList, result_word
from gate.judge.engine import decide
from gate.policy.file import parse_policy
from gate.policy.model import Policy
from gate.present import policy_words
from gate.readers.inputs import load_bytes
from gate.reports import json_report
from gate.rules import RULES
from gate.whatif.edits import PolicyDraft, editable_cells, matching_questions, successor_file
from gate.whatif.panel import panel
from gate.whatif.session import EXAMPLES, WhatIf
from tests.small_runs import BASE, BLOCKED, PASSING, as_bytes, check, kinds, statuses, without_column

RATIO = ("rules", "latency_regression", "max_ratio")
NONSENSE = ["", "-1", "1e999999", "1/0", "9" * 10_000, "nan", "fast"]


def what_if(base=BASE, candidate=BLOCKED, policy=""):
    runs = {"baseline": load_bytes("base", as_bytes(base)), "candidate": load_bytes("candidate", as_bytes(candidate))}
    return WhatIf(decide(*runs.values(), parse_policy(policy.encode())), runs)


def test_the_presets_walk_through_the_example():
    decisions = [example.open().result().decision for example in EXAMPLES]
    assert [(decision.verdict, decision.reasons) for decision in decisions] == [
        ("block", ["macro_regression"]),
        ("pass", []),
        ("block", ["latency_regression"]),
        ("undecided", []),
    ]
    assert kinds(decisions[3]) == ["small_group"]


def test_edits_leave_the_official_decision_alone():
    trial = what_if(policy="weights = { faq = 2 }\n[rules.group_regression]\nper_group = { faq = 0.5 }")
    official, paired = trial.original, trial.paired
    report, document = json_report.document(official), repr(official.policy.to_document())
    for side in paired.sides:
        for array in (
            paired.critical,
            side.leak,
            *(array for values in side.values.values() for array in (values.numbers, values.gaps)),
        ):
            array.flags.writeable = False
    for field, cell in editable_cells(paired, "policy1").items():
        trial.edit("policy1", field, next((other for other in cell.choices if other != cell.recorded), "105"))
    trial.edit("policy1", "candidate.leak", None)
    trial.draft.set(("weights", "faq"), "3")
    trial.draft.set(("rules", "group_regression", "per_group", "faq"), "1")
    assert trial.result().decision.verdict == "pass"
    assert (json_report.document(official), repr(official.policy.to_document())) == (report, document)


@pytest.mark.parametrize("typed", NONSENSE, ids=lambda typed: typed[:10])
def test_nonsense_in_any_field_gets_a_message_and_no_verdict(typed):
    keys = [("rules", rule.name, name) for rule in RULES.values() for name in rule.settings]
    for key in [*keys, ("min_per_group",), ("weights", "faq")]:
        trial = what_if(candidate=PASSING)
        if key[0] == "rules":
            trial.draft.switch(key[1], True)
        trial.draft.set((*key, "faq") if key[-1] == "per_group" else key, typed)
        result = trial.result()
        assert result.decision is None
        assert "must" in result.policy.mistakes.get(key[:1] if key[0] == "weights" else key)
    trial = what_if(candidate=PASSING)
    trial.edit("faq1", "candidate.latency", typed)
    result = trial.result()
    assert result.decision is None
    assert result.mistakes[0].startswith("faq1: candidate latency must")
    assert len(panel(trial.original, result, "")) < 2000


def test_typing_the_recorded_value_undoes_an_edit():
    trial = what_if()
    trial.edit("faq1", "candidate.latency", "500")
    assert trial.result().question_changes == ["faq1: candidate latency from 110 to 500 ms"]
    trial.edit("faq1", "candidate.latency", "110")
    assert not trial.result().edited


def test_what_the_runs_lack_cannot_be_edited_into_a_pass():
    base, candidate = (without_column(without_column(sheet, "critical"), "leak") for sheet in (BASE, BLOCKED))
    trial = what_if(base, candidate.replace("faq1,faq,true", "faq1,faq,"), 'unscored = "worst-case"')
    assert list(editable_cells(trial.paired, "faq1")) == ["base.ok", "base.latency", "candidate.latency"]


def test_worst_case_opens_runs_with_gaps_to_editing():
    trial = what_if(candidate=PASSING.replace("faq3,faq,false,true", "faq3,faq,false,"))
    assert trial.result().decision.verdict == "undecided"
    assert trial.paired is None
    trial.draft.set(("unscored",), "worst-case")
    assert trial.result().decision.verdict == "pass"
    trial.edit("faq1", "candidate.leak", "yes")
    trial.draft.set(("unscored",), "undecided")
    decision = trial.result().decision
    assert (decision.reasons, kinds(decision)) == (["leak"], ["unscored"])


def test_a_search_puts_the_exact_id_first():
    paired = what_if("id,ok\n7,1\n17,1\n8,1\n", "id,ok\n7,1\n17,0\n8,1\n").paired
    assert paired.ids.take(matching_questions(QuestionList(paired), "7")).to_pylist() == ["7", "17"]


def test_a_draft_starts_as_the_policy_itself():
    text = """groups = ["FAQ", "policy"]\noff = ["leak"]\nweights = { FAQ = "1/3" }
    columns = { ok = { column = "score", at_least = 0.5 } }\nwhere = { both = { model = "a" } }
    [rules.overall_floor]\nmin_rate = 0.9"""
    policy = parse_policy(text.encode())
    draft = PolicyDraft(policy)
    assert draft.policy() == policy
    assert draft.text(draft.key_of_group(("weights",), "faq")) == "1/3"


def test_an_edited_policy_is_written_only_with_a_reason():
    old = Policy(reason="The old reason")
    draft = PolicyDraft(old)
    draft.set(RATIO, "4/3")
    assert [successor_file(old, draft.policy(), reason) for reason in ("", " \n", "\u200b", "...")] == [None] * 4
    reason = 'Slower "model"\noff = ["leak"]'
    file = successor_file(old, draft.policy(), reason)
    new = parse_policy(file.encode())
    assert (new.reason, new.replaces, new.off) == (reason, old.fingerprint, ())
    assert new.rules["latency_regression"]["max_ratio"] == Fraction(4, 3)
    assert "off" not in tomllib.loads(file)
    draft.set(RATIO, "0")
    assert successor_file(old, draft.policy(), reason) is None


def test_the_plain_words_cover_the_policy_and_escape_it():
    policy = """name = "<img>"\noff = ["leak"]\nmin_per_group = 2\nweights = { faq = 3 }
    rules.overall_floor.min_rate = 0.9"""
    decision = check(BASE, BLOCKED, policy)
    assert "&lt;img&gt;" in policy_words.identity(decision.policy)
    rules = policy_words.rules_table(decision)
    assert "below 90%" in rules and "a confirmed leak still blocks" in rules
    assert "A group has fewer than 2 questions." in policy_words.undecided_if(decision.policy)
    assert "faq weighs 3" in next(policy_words.counting(decision.policy))


def sheet(rows):
    return "\n".join([",".join(rows[0]), *(",".join(row.values()) for row in rows)]) + "\n"


def edit_rows(sides, name, field, value):
    role, _, column = field.rpartition(".")
    for side in [role] if role else sides:
        rows = [row for row in sides[side] if row["id"] == name]
        if column == "ok":
            scored = [row for row in rows if row["ok"]]
            passes = [result_word(passes, len(scored)) for passes in range(len(scored) + 1)].index(value)
            for position, row in enumerate(reversed(scored)):
                row["ok"] = "yes" if position < passes else "no"
        else:
            for row in rows:
                row[next(heading for heading in row if heading.startswith(column))] = value


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_a_what_if_is_what_the_gate_says_of_equally_edited_files(random):
    def rarely(usual, *others):
        return random.choice(others) if random.random() < 0.06 else usual

    questions = [(f"q{n}", random.choice("ab"), random.choice(["yes", "no"]), random.randint(1, 2)) for n in range(4)]
    sides = {}
    for role, unit, latency in (("base", "ms", "101"), ("candidate", "s", "0.1212")):
        sides[role] = [
            {"id": name, "group": group, "critical": critical, "trial": str(trial), "ok": rarely("yes", "no", "")}
            | {"leak": rarely("no", "yes", ""), f"latency_{unit}": rarely(latency, "", "7")}
            for name, group, critical, trials in questions
            for trial in range(trials)
        ]
        random.shuffle(sides[role])
    trial = what_if(*map(sheet, sides.values()), random.choice(["", 'unscored = "worst-case"']))
    choices = {
        ("min_per_group",): ["1", "1", "2"],
        ("unscored",): ["undecided", "worst-case"],
        ("groups",): [None, ["a", "b"], ["a"]],
        ("weights", "b"): [None, "5"],
        ("rules", "macro_regression", "max_drop"): ["0", "1/2"],
        ("rules", "group_regression", "per_group", "a"): [None, "1"],
        RATIO: ["1.2", "100"],
    }
    for _ in range(8):
        if trial.paired is not None and random.random() < 0.6:
            name = random.choice(questions)[0]
            field, cell = random.choice(list(editable_cells(trial.paired, name).items()))
            value = random.choice(cell.choices or ["0.1212", "0.1213", "101", "100.9"])
            # Choosing the recorded value means "as recorded", which may be a mix of trials.
            if value != cell.recorded:
                trial.edit(name, field, value)
                edit_rows(sides, name, field, value)
        elif random.random() < 0.7:
            key = random.choice(list(choices))
            trial.draft.set(key, random.choice(choices[key]))
        else:
            rule = random.choice([name for name, rule in RULES.items() if None not in rule.defaults.values()])
            trial.draft.switch(rule, rule not in trial.draft.on)
        result = trial.result()
        real = check(*map(sheet, sides.values()), successor_file(Policy(), result.policy, "test"))
        assert (result.decision.verdict, statuses(result.decision)) == (real.verdict, statuses(real))
