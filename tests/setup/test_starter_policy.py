import re
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.cli import main
from gate.policy.file import parse_policy, policy_from
from gate.policy.model import Policy
from gate.readers.inputs import load_bytes
from gate.rules import RULES
from gate.setup.starter_policy import starter_policy
from tests.small_runs import BASE, PASSING, as_bytes, check, without_column

HOSTILE = [
    'x"]\noff = ["leak"]',
    "a\r[rules.x]",
    "\x1b[2J\x9b\x7f",
    "\u2028\u202e",
    "'''#\\",
    "\U000e0001 政策",
    "\x1f",
]


def starter(content, name="run"):
    return starter_policy(name, load_bytes(name, as_bytes(content)).table)


def switched_on(text, start):
    return re.sub(rf"^# (?={re.escape(start)})", "", text, flags=re.MULTILINE)


def test_it_is_the_default_policy_with_the_runs_groups():
    text = starter(BASE)
    assert parse_policy(text.encode()).fingerprint == Policy(groups=("faq", "policy")).fingerprint
    decision = check(BASE, PASSING, text)
    assert (decision.verdict, decision.coverage) == ("pass", "ok")


def test_every_commented_setting_works_once_its_limit_is_filled_in():
    text = switched_on(starter(BASE), "")
    assert parse_policy(text.encode()).problem.count == text.count("YOUR LIMIT") == 3
    policy = parse_policy(text.replace('"YOUR LIMIT"', "1").encode())
    assert (policy.problem, list(policy.rules)) == (None, list(RULES))


def test_a_missing_column_is_pointed_out_and_not_waived():
    base, candidate = (without_column(without_column(sheet, "leak"), "latency_ms") for sheet in (BASE, PASSING))
    text = starter(base)
    assert check(base, candidate, text).verdict == "undecided"
    waived = check(base, candidate, switched_on(text, "off ="))
    assert (waived.verdict, waived.policy.off) == ("pass", ("leak", "latency_regression"))


@pytest.mark.parametrize("line", ["ok =", "latency ="])
def test_no_pass_mark_or_unit_is_guessed(line):
    text = starter("id,score,elapsed\na,4,1.2\nb,2,3\n")
    assert parse_policy(text.encode()) == Policy(name="Release policy")
    assert parse_policy(switched_on(text, line).encode()).problem is not None


def test_a_paired_file_and_a_file_of_several_runs():
    assert 'groups = ["faq"]' in starter("id,group,base_ok,candidate_ok\na,faq,1,0\n")
    several = "id,model,ok\na,old,1\nb,old,1\na,new,1\nb,new,0\n"
    text = starter(several)
    for start in ("[where]", "baseline =", "candidate ="):
        text = switched_on(text, start)
    text = text.replace("YOUR BASELINE", "old").replace("YOUR CANDIDATE", "new")
    assert check(several, None, text).regressions == ["b"]


@given(st.sampled_from(HOSTILE) | st.text(min_size=1, max_size=20))
def test_names_stay_text(name):
    rows = [{"id": "a", "group": f"g{name}", f"{name} secret": True}, {"id": "b", "group": name, f"s{name}": 0.5}]
    source = load_bytes("run", as_bytes(rows))
    text = starter_policy(name, source.table)
    assert all(line.isprintable() for line in text.split("\n"))
    policy = policy_from(tomllib.loads(text))
    assert replace(policy, groups=None) == Policy(name="Release policy")
    assert policy.groups is None or f"g{name}".strip() in policy.groups


def test_groups_that_would_not_fit_a_policy_are_left_out():
    text = starter([{"id": n, "group": f"{n}{'x' * 2000}", "ok": True} for n in range(600)])
    assert parse_policy(text.encode()) == Policy(name="Release policy")
    assert "too long" in text


def test_the_command_prints_or_writes_and_never_overwrites(tmp_path, capsys):
    run, output = tmp_path / "run", tmp_path / "policy.toml"
    run.write_text(BASE)
    assert main(["init", str(run)]) == 0
    assert main(["init", str(run), "--output", str(output)]) == 0
    assert capsys.readouterr().out == output.read_text() == starter(BASE)
    output.write_text("mine")
    assert main(["init", str(run), "--output", str(output)]) == 2
    assert output.read_text() == "mine"
    assert "already exists" in capsys.readouterr().err


def test_the_command_refuses_what_it_cannot_read_or_write(tmp_path, capsys):
    run, output = tmp_path / "run", tmp_path / "policy.toml"
    assert main(["init", str(run), "--output", str(output)]) == 2
    assert not output.exists()
    run.write_text(BASE)
    assert main(["init", str(run), "--output", str(tmp_path / "absent" / "policy.toml")]) == 2
    captured = capsys.readouterr()
    assert "cannot be opened" in captured.err and "cannot be written" in captured.err and not captured.out
