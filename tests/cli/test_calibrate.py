from pathlib import Path

import pytest

from gate.calibration import draws
from gate.calibration.proposal import noise_aware
from gate.cli import main
from gate.policy.file import load_policy
from tests.calibration.test_scores import POLICY, calibrated, rerun
from tests.phrases import phrase
from tests.small_runs import with_column


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(draws, "MOST_DRAWS", 80)
    for name, text in {"a.csv": rerun(1), "b.csv": rerun(2), "c.csv": rerun(3), "policy.toml": POLICY}.items():
        Path(name).write_text(text)


@pytest.fixture
def calibrate(capsys):
    def run(*arguments, output="new.toml"):
        code = main(["calibrate", *arguments, "--policy", "policy.toml", "--output", output])
        return code, "".join(capsys.readouterr())

    return run


def test_it_writes_the_dashboards_policy_and_says_what_changed(calibrate):
    code, said = calibrate("a.csv", "b.csv")
    written = load_policy("new.toml")
    assert (code, written.replaces) == (0, load_policy("policy.toml").fingerprint)
    assert written.fingerprint == noise_aware(calibrated(rerun(1), rerun(2))[1]).policy.fingerprint
    assert "2 runs of one system, over 120 questions" in said and "The worsening allowed for “grade” from 0 to" in said
    assert main(["check", "a.csv", "c.csv", "--policy", "new.toml"]) == 0


def test_every_run_counts(calibrate):
    Path("copy.csv").write_text(rerun(1))
    assert "No limit needs widening" in calibrate("a.csv", "copy.csv", output="same.toml")[1]
    assert load_policy("same.toml") == load_policy("policy.toml")
    assert "3 runs" in calibrate("a.csv", "copy.csv", "b.csv")[1]
    assert load_policy("new.toml").rules["scores.grade"]["max_worse"] > 0


def test_the_flags_that_choose_reruns_stay_out_of_the_policy(calibrate):
    first, second = (with_column(rerun(seed), "batch", name) for seed, name in ((1, "one"), (2, "two")))
    Path("both.csv").write_text(first + second.partition("\n")[2])
    assert calibrate("both.csv", "--baseline-where", "batch=one", "--candidate-where", "batch=two")[0] == 0
    assert load_policy("new.toml").where == {}


def test_a_leak_is_named_and_still_blocks(calibrate):
    Path("b.csv").write_text(with_column(rerun(2), "leak", "yes", *["no"] * 119))
    assert "A leak is never noise" in calibrate("a.csv", "b.csv")[1]
    assert main(["check", "a.csv", "b.csv", "--policy", "new.toml"]) == 1


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"c.csv": rerun(3, fall=0.5)}, "a.csv and c.csv look like two different systems"),
        ({"c.csv": rerun(3, questions=119)}, "same questions"),
        ({"c.csv": rerun(3).replace("True,4.0", "True,")}, "Score them again"),
        ({"c.csv": with_column(rerun(3), "pii_found", "maybe")}, "pii_found"),
        ({f"{name}.csv": rerun(seed, questions=29) for seed, name in enumerate("abc")}, "at least 30 questions"),
        ({"policy.toml": "max_wrose = 1"}, "Correct the policy"),
    ],
    ids=range(6),
)
def test_it_refuses_with_a_remedy(files, remedy, calibrate):
    for name, text in files.items():
        Path(name).write_text(text)
    code, said = calibrate("a.csv", "b.csv", "c.csv")
    assert (code, Path("new.toml").exists()) == (2, False)
    assert remedy in said


@pytest.mark.parametrize("runs", [["a.csv"], ["a.csv", "a.csv"]])
def test_one_run_is_never_told_to_add_the_candidate(runs, calibrate):
    code, said = calibrate(*runs)
    assert code == 2 and "Evaluate the same system again" in said and phrase("Give the candidate") not in said


@pytest.mark.parametrize(("output", "why"), [("policy.toml", "already exists"), ("no/new.toml", "cannot be written")])
def test_it_never_overwrites_a_file(output, why, calibrate):
    code, said = calibrate("a.csv", "b.csv", output=output)
    assert (code, Path("policy.toml").read_text()) == (2, POLICY)
    assert why in said


def test_a_policy_that_chose_the_rerun_as_its_candidate_does_not_keep_it(calibrate):
    first, second = (with_column(rerun(seed), "batch", name) for seed, name in ((1, "one"), (2, "two")))
    Path("both.csv").write_text(first + second.partition("\n")[2])
    Path("policy.toml").write_text(
        'where = { baseline.batch = "one", candidate.batch = "two" }\n' + Path("policy.toml").read_text()
    )
    code, said = calibrate("both.csv")
    assert (code, load_policy("new.toml").where) == (0, {"base": {"batch": "one"}})
    assert "does not choose the rerun's rows" in said


def test_a_runs_id_is_no_sign_of_another_system(calibrate):
    for seed, name in enumerate("ab", 1):
        Path(f"{name}.csv").write_text(with_column(rerun(seed), "run_name", f"run-{name}"))
    assert calibrate("a.csv", "b.csv")[0] == 0
