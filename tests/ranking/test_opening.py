import os

import pytest

import gate
from gate.cli import main
from gate.ranking.sequence import by_name, opening_policy, opening_runs
from gate.readers.folder import list_folder
from gate.review.log import Author, Log
from tests.review import logs
from tests.small_runs import BASE, PASSING


def fill(folder, names):
    for age, name in enumerate(names.split()):
        (folder / name).parent.mkdir(exist_ok=True)
        text = f"min_per_group = {age + 1}" if name.endswith(".toml") else PASSING.replace("110", f"10{age}")
        (folder / name).write_text(text)
        os.utime(folder / name, (0, 1000 - age))


def opened(folder):
    listed, release = list_folder(folder), Log(folder / "log").last_release()
    found = opening_runs(listed, release)
    return found.baseline, found.candidate, opening_policy(listed, release)


def sign_off(folder, base, candidate, policy=None, action="release", **options):
    decision = gate.compare(folder / base, folder / candidate, policy and folder / policy, **options)
    logs.sign_off(Log(folder / "log"), decision, Author("QA"), action, "As agreed")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("baseline.csv candidate.csv questions.csv strict.toml", ("baseline.csv", "candidate.csv", "strict.toml")),
        ("2026-03-09-baseline.csv 2026-03-08-rerank.csv", ("2026-03-09-baseline.csv", "2026-03-08-rerank.csv", None)),
        ("old/run.csv new/run.csv a.toml policy.toml", ("old/run.csv", "new/run.csv", "policy.toml")),
        ("live.csv candidate.csv a.toml b.toml", ("live.csv", "candidate.csv", None)),
        ("baseline.csv short.csv long.csv", ("baseline.csv", None, None)),
        ("v10.csv v9.csv v8.csv", ("v9.csv", "v10.csv", None)),
        ("chunk_256.csv chunk_512.csv", (None, None, None)),
        ("gpt.csv claude.csv", (None, None, None)),
        ("both.csv reviews.csv", ("both.csv", None, None)),
    ],
)
def test_with_no_release_the_names_decide_or_nothing_does(tmp_path, names, expected):
    fill(tmp_path, names)
    assert opened(tmp_path) == expected


def test_the_last_release_is_the_baseline_under_any_name(tmp_path):
    fill(tmp_path, "v1.csv v2.csv v3.csv v4.csv a.toml b.toml")
    sign_off(tmp_path, "v1.csv", "v2.csv", "b.toml")
    sign_off(tmp_path, "v2.csv", "v3.csv", "a.toml", action="hold")
    assert opened(tmp_path) == ("v2.csv", "v4.csv", "b.toml")
    (tmp_path / "v2.csv").rename(tmp_path / "shipped.csv")
    assert opened(tmp_path) == ("shipped.csv", "v4.csv", "b.toml")


def test_a_release_is_never_judged_against_what_it_replaced(tmp_path):
    fill(tmp_path, "v1.csv v2.csv v3.csv")
    (tmp_path / "frozen_questions.csv").write_text("id\nfaq1\nfaq2\nfaq3\npolicy1\n")
    sign_off(tmp_path, "v2.csv", "v3.csv", questions=tmp_path / "frozen_questions.csv")
    assert opened(tmp_path) == ("v2.csv", "v3.csv", None)
    found = opening_runs(list_folder(tmp_path), Log(tmp_path / "log").last_release())
    assert found.questions == "frozen_questions.csv"


def test_a_released_file_that_was_overwritten_is_not_the_release(tmp_path):
    fill(tmp_path, "baseline.csv candidate.csv")
    sign_off(tmp_path, "baseline.csv", "candidate.csv")
    (tmp_path / "candidate.csv").write_text(BASE)
    assert opened(tmp_path) == ("baseline.csv", "candidate.csv", None)


def test_the_gates_own_reports_are_not_runs(tmp_path, monkeypatch, capsys):
    fill(tmp_path, "a.csv b.csv")
    monkeypatch.chdir(tmp_path)
    for name, format_name in (("ranking.txt", "text"), ("ranking.json", "json")):
        main(["rank", "a.csv", "b.csv", "--format", format_name])
        (tmp_path / name).write_text(capsys.readouterr().out, "utf-8")
    main(["check", "a.csv", "b.csv", *(f"--output=report.{suffix}" for suffix in ("txt", "json", "xml"))])
    assert (len(list(tmp_path.iterdir())), list(list_folder(tmp_path).runs)) == (7, ["a.csv", "b.csv"])


@pytest.mark.parametrize(
    ("names", "is_ordered"),
    [
        ("run-9.csv run-10.csv", True),
        ("v1.2.csv v1.10.csv", True),
        ("z_2026-01-31.csv a_20260201.csv", True),
        ("2026-03-01T0900/r.csv 2026-03-01T1400/r.csv", True),
        ("3/results.csv 12/results.csv", True),
        ("top_k_3.csv top_k_5.csv", False),
        ("v1.csv v1_fixed.csv", False),
        ("02-03-2026.csv 01-04-2026.csv", False),
        ("prompt_1.csv baseline_3.csv", False),
    ],
)
def test_only_a_date_or_a_running_number_orders_names(names, is_ordered):
    assert by_name(names.split()[::-1]) == (names.split() if is_ordered else None)
