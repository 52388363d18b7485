from gate.judge.engine import decide
from gate.policy.file import parse_policy
from gate.policy.model import Policy
from gate.readers.inputs import load_bytes
from tests.small_runs import BASE, PASSING


def test_ten_candidates_share_one_prepared_baseline():
    base = load_bytes("base", BASE.encode())
    candidates = [load_bytes(f"v{n}", PASSING.replace("110", f"10{n}").encode()) for n in range(10)]
    assert len({decide(base, candidate, Policy()).run("base") for candidate in candidates}) == 1


def test_candidates_in_the_baselines_own_file_share_it_too():
    file = load_bytes("sweep", ("id,model,ok\n" + "".join(f"a,v{n},{n % 2}\n" for n in range(10))).encode())
    policies = [parse_policy(b'where = { baseline.model = "v0", candidate.model = "v%d" }' % n) for n in range(1, 10)]
    decisions = [decide(file, None, policy) for policy in policies]
    assert len({decision.run("base") for decision in decisions}) == 1
    assert [decision.candidate.micro for decision in decisions] == [1, 0] * 4 + [1]


def test_another_reading_is_another_run():
    base, candidate = load_bytes("base", BASE.encode()), load_bytes("candidate", PASSING.encode())
    assert decide(base, candidate, Policy()).base.micro == 0.75
    assert decide(base, candidate, parse_policy(b'columns.ok = "critical"')).base.micro == 0.25
