import copy
import json
import shutil
from pathlib import Path

import pytest

import gate
from gate.base.app_files import samples
from gate.cli import main
from gate.reports import json_report
from tests.small_runs import BASE, BLOCKED, PASSING, with_column

FLATTERY = "All 4 rules pass, over 4 questions."
UNPAIRED = BLOCKED.replace("faq1", "other")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"base.csv": BASE, "blocked.csv": BLOCKED, "unpaired.csv": UNPAIRED}.items():
        Path(name).write_text(text)


@pytest.fixture
def report_on(capsys):
    def make(*arguments):
        main(["check", *map(str, arguments), "--format=json"])
        return json.loads(capsys.readouterr().out)

    return make


@pytest.fixture
def verify(capsys):
    def run(report, *files):
        Path("report.json").write_text(json.dumps(report))
        try:
            code = main(["verify", "report.json", *map(str, files or ("base.csv", "blocked.csv"))])
        except SystemExit as stop:
            code = stop.code
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def report(report_on):
    return report_on("base.csv", "blocked.csv")


def edited(report, path, value):
    whole = part = copy.deepcopy(report)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return whole


def leaves(value, path=()):
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path


def unversioned(report):
    return {key: value for key, value in report.items() if key != "version"}


def test_it_recomputes_under_the_reports_own_policy(report_on, verify):
    Path("policy.toml").write_text("weights.faq = 9")
    report = report_on("base.csv", "blocked.csv", "--policy=policy.toml", "--where=critical=false")
    code, said = verify(report)
    assert (code, report["headline"] in said) == (0, True)
    code, said = verify(report, "base.csv", "unpaired.csv")
    assert (code, "sha256.candidate" in said) == (1, True)
    assert verify(edited(report, ("policy", "toml"), "weights.faq = 8"))[0] == 1


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.folder)
def test_a_report_on_each_sample_holds(sample, report_on, verify):
    files = [sample.paths["baseline"], sample.paths["candidate"]]
    files += ["--questions", sample.paths["questions"]] if "questions" in sample.paths else []
    assert verify(report_on(*files, "--policy", sample.paths["policy"]), *files)[0] == 0


@pytest.mark.parametrize("candidate", ["blocked.csv", "unpaired.csv"])
def test_an_edit_to_anything_but_file_names_label_and_log_is_found(candidate, report_on, verify):
    report = report_on("base.csv", candidate)
    unnoticed = [
        path for path in leaves(report) if verify(edited(report, path, "edited"), "base.csv", candidate)[0] == 0
    ]
    kinds = {(path[0], path[-1]) for path in unnoticed}
    assert kinds - {("inputs", "name"), ("problems", "file")} == {("label", "label"), ("log", "log")}


@pytest.mark.parametrize(
    ("path", "value"),
    [(("headline",), FLATTERY), (("publish",), 0), (("notices",), []), (("approved",), True), (("regressions",), [])],
)
def test_a_difference_is_named(report, verify, path, value):
    code, said = verify(edited(report, path, value))
    assert (code, f"  - {path[0]}" in said) == (1, True)


@pytest.mark.parametrize(
    ("made", "kept"),
    [
        (["a.csv", "b.csv"], ["old.csv", "new.csv"]),
        (["a.csv", "b.csv"], ["b.csv", "a.csv"]),
        (["a.csv", "b.csv"], ["1/run.csv", "2/run.csv"]),
        (["1/run (1).csv", "2/run (1).csv"], ["a.csv", "b.csv"]),
        (["run (1).csv", "run (2).csv"], ["a.csv", "b.csv"]),
    ],
)
@pytest.mark.parametrize("candidate", [UNPAIRED, BASE, "not a run"], ids=["unpaired", "the same", "unreadable"])
def test_renamed_files_still_verify(made, kept, candidate, report_on, verify):
    def place(names):
        for name, text in zip(names, (BASE, candidate), strict=True):
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        return names

    assert verify(report_on(*place(made)), *place(kept))[0] == 0


def test_a_renamed_file_with_both_runs_still_verifies(report_on, verify):
    both = with_column(BASE, "model", "v (1)") + with_column(UNPAIRED, "model", "v (2)").partition("\n")[2]
    Path("both.csv").write_text(both)
    report = report_on("both.csv", "--baseline-where=model=v (1)", "--candidate-where=model=v (2)")
    assert "both.csv (v (1))" in json.dumps(report["problems"])
    assert verify(report, shutil.move("both.csv", "kept.csv"))[0] == 0


@pytest.mark.parametrize("version", [None, "0.1.0", "0.1.9"])
def test_a_lowered_version_does_not_get_a_headline_vouched_for(report, verify, version):
    lowered = report | {"version": version} if version else unversioned(report)
    code, said = verify(lowered | {"headline": FLATTERY})
    assert code == 0
    for text in ("wording was NOT checked", f"BLOCK  {report['headline']}", f'do not rely on it: "{FLATTERY}"'):
        assert text in said


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("inputs", "base", "rows"), 400),
        (("rules", 1, "evidence"), []),
        (("rules",), []),
        (("exact", "base", "groups"), {}),
        (("problems",), [{"kind": "made_up"}]),
    ],
)
def test_an_older_reports_facts_are_compared(report, verify, path, value):
    assert verify(edited(unversioned(report), path, value))[0] == 1


def test_an_older_report_holds_beside_new_keys_problems_and_wording(report_on, verify, monkeypatch):
    older, document = unversioned(report_on("base.csv", "unpaired.csv")), json_report.document

    def later(decision):
        found = document(decision) | {"scores": {}}
        found["inputs"]["base"] |= {"format": "CSV, in UTF-8", "pages": 0}
        reworded = [problem | {"message": "new", "severity": 1} for problem in found["problems"]]
        found["problems"] = [reworded[0] | {"count": 7}, *reworded]
        found["notices"].append({"kind": "new", "text": "New."})
        return found

    monkeypatch.setattr(json_report, "document", later)
    assert verify(older, "base.csv", "unpaired.csv")[0] == 0
    assert verify(edited(older, ("problems", 0, "count"), 9), "base.csv", "unpaired.csv")[0] == 1


def test_a_changed_verdict_names_the_version(report_on, verify):
    Path("passing.csv").write_text(PASSING)
    older = unversioned(report_on("base.csv", "passing.csv")) | {"verdict": "undecided"}
    code, said = verify(older, "base.csv", "passing.csv")
    assert code == 1
    assert f"from UNDECIDED to PASS: either {gate.__version__} judges these files otherwise than 0.1.0 did" in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": "10.0.0"}, "made by Paired Gate 10.0.0"),
        ({"version": None}, "no version"),
        ({"version": "0.2"}, "no version"),
        ({"format": 2}, "Upgrade"),
        ({"inputs": []}, "not a Paired Gate report"),
        ({"rules": [1]}, "not a Paired Gate report"),
    ],
)
def test_a_report_that_cannot_be_verified_says_why(report, verify, change, words):
    code, said = verify(report | change)
    assert (code, words in said) == (2, True)


def test_a_report_on_scores_holds_until_a_figure_or_a_limit_is_changed(report_on, verify):
    Path("a.csv").write_text(with_column(with_column(BASE, "score", 0.1, 0.2, 0.3, 0.4), "cost", 1))
    Path("b.csv").write_text(with_column(with_column(PASSING, "score", 0.1, 0.2, 0.3, 0.2), "cost", 2))
    Path("policy.toml").write_text('[scores.score]\nbetter = "higher"\nmax_worse = 0.01\nalpha = 0.05\n[costs.cost]')
    report = report_on("a.csv", "b.csv", "--policy", "policy.toml")
    assert report["reasons"] == ["critical_regression", "costs.cost", "scores.score"]
    assert verify(report, "a.csv", "b.csv")[0] == 0
    flattered, loosened = copy.deepcopy(report), copy.deepcopy(report)
    flattered["measures"]["score"]["candidate"] = 0.25
    loosened["policy"]["toml"] = report["policy"]["toml"].replace("max_worse = 0.01", "max_worse = 0.5")
    for changed, named in ((flattered, "measures.score.candidate"), (loosened, "sha256")):
        code, said = verify(changed, "a.csv", "b.csv")
        assert code == 1 and named in said
