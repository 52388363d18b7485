import hashlib
import json
import os

import pytest

from gate import compare
from gate.cli import main
from gate.readers import inputs
from gate.readers.inputs import load_files, load_path
from gate.reports import json_report
from gate.reports.verify import verify
from tests.phrases import phrase
from tests.readers import files as samples
from tests.small_runs import BASE, BLOCKED, HEADER, PASSING, as_bytes, kinds

ONLY_QUALITY = {"off": ["leak", "critical_regression", "latency_regression"], "groups": ["all"]}


def by_group(sheet):
    *faq, policy = sheet.splitlines(keepends=True)
    return {"faq.csv": "".join(faq), "more/policy.csv": HEADER + policy}


@pytest.fixture
def folders(tmp_path):
    def write(base, candidate):
        for side, files in {"base": base, "candidate": candidate}.items():
            (tmp_path / side).mkdir()
            for name, content in files.items():
                (tmp_path / side / name).parent.mkdir(exist_ok=True)
                (tmp_path / side / name).write_bytes(as_bytes(content))
        return tmp_path / "base", tmp_path / "candidate"

    return write


def left_out(decision):
    return [(part["part"], part["why"]) for part in json_report.document(decision)["inputs"]["candidate"]["left_out"]]


def test_files_of_any_format_are_one_table_with_their_paths(folders):
    mixed = {
        "a.xlsx": samples.workbook(Run=[samples.HEADER, *samples.ROWS[:2]], About=[["Notes"], ["Made on Monday"]]),
        "b.parquet": samples.parquet(samples.RECORDS[2:3]),
        "c/d.jsonl": samples.RECORDS[3:],
    }
    decision = compare(*folders(by_group(BASE), mixed))
    assert (decision.verdict, decision.regressions, decision.questions) == ("block", ["policy1"], 4)
    assert decision.run("candidate").table.data["file"].to_pylist() == ["a.xlsx", "a.xlsx", "b.parquet", "c/d.jsonl"]
    assert left_out(decision) == [("About", "notes")]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("README.md", "# Run 7\nFirst, this. Then, that, too.\nAnd, so on\n", "notes"),
        ("chart.png", b"\x89PNG...", "notes"),
        ("summary.json", '{"passed": 4, "total": 4}', "notes"),
        ("summary.json", '{"passed": 4, "errors": 2}', "unread"),
        ("summary.json", '{"passed": false, "total": 4}', "unread"),
        ("summary.json", '{"leaks": 1, "total": 4}', "unread"),
        ("cut.json", '[{"id": "x", "ok": fa', "unread"),
        ("cut.txt", "id,ok\nx,true\ny", "unread"),
        ("empty.csv", "", "unread"),
        ("leaks.pdf", "%PDF-1.7", "unread"),
        ("old.xls", b"\xd0\xcf\x11\xe0", "unread"),
        ("other.csv", "case,verdict\nx,fail\ny,pass\n", "unread"),
        ("fewer.csv", "id,ok\nx,false\n", "unread"),
        (".backup/faq.csv", by_group(PASSING)["faq.csv"], "unread"),
    ],
)
def test_every_other_file_is_accounted_for(folders, name, content, why):
    paths = folders(by_group(BASE), by_group(PASSING) | {name: content})
    decision = compare(*paths)
    assert left_out(decision) == [(name, why)]
    assert (decision.verdict, kinds(decision)) == (("pass", []) if why == "notes" else ("undecided", ["unread_file"]))
    assert compare(*paths, {"ignore": [name]}).verdict == "pass"


def test_links_and_pipes_are_not_passed_over(folders):
    base, candidate = folders(by_group(BASE), by_group(PASSING))
    (candidate / "link").symlink_to(base)
    os.mkfifo(candidate / "pipe")
    assert left_out(compare(base, candidate)) == [("link", "unread"), ("pipe", "unread")]


def test_a_file_is_ignored_by_its_path_or_a_pattern_and_its_leak_still_blocks(folders):
    paths = folders(by_group(BASE), by_group(PASSING) | {"old_1.csv": "id,leak\nx,true\n"})
    decision = compare(*paths, {"ignore": ["old_*", "faq"]})
    assert (decision.reasons, left_out(decision)) == (["leak"], [("old_1.csv", "ignored")])


def test_the_file_column_can_number_trials_or_choose_runs(folders):
    base, candidate = folders({"1.csv": BASE, "2.csv": BASE}, {"1.csv": PASSING, "2.csv": BLOCKED})
    assert compare(base, candidate, {"columns": {"trial": "file"}}).regressions == ["policy1"]
    where = {"baseline": {"file": "1.csv"}, "candidate": {"file": "2.csv"}}
    assert compare(candidate, None, {"where": where}).regressions == ["policy1"]
    assert compare(candidate).problems[0].examples == ("1.csv", "2.csv")


def test_the_hash_covers_names_and_contents_and_is_that_of_the_same_uploads(folders, tmp_path):
    files = by_group(BLOCKED)
    base, candidate = folders(by_group(BASE), files | {".DS_Store": "x"})
    listed = "".join(f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in files.items())
    uploads = load_files("run", [(name, text.encode()) for name, text in reversed(files.items())])
    assert load_path(candidate).sha256 == uploads.sha256 == hashlib.sha256(listed.encode()).hexdigest()
    (report := tmp_path / "report.json").write_text(json.dumps(json_report.document(compare(base, candidate))))
    assert verify(report, base, candidate, None).faults == []
    (candidate / "faq.csv").rename(candidate / "f.csv")
    assert "sha256.candidate" in verify(report, base, candidate, None).faults[0]


def test_a_frozen_condition_holds_across_the_files(folders):
    def part(name, version):
        return json.dumps({"run": {"dataset_version": version}, "results": [{"id": name, "ok": True}]})

    paths = folders({"a": part("a", 1), "b": part("b", 1)}, {"a": part("a", 1), "b": part("b", 2)})
    decision = compare(*paths, ONLY_QUALITY)
    assert decision.verdict == "undecided"
    assert "dataset_version" in str(decision.problems[0])


def junit(name, inside="", totals="", classname=None):
    case = f'<testcase classname="{classname or name}" name="t">{inside}</testcase>'
    return f'<testsuite name="{name}" {totals}>{case}</testsuite>'


@pytest.mark.parametrize(
    ("second", "verdict", "problems"),
    [
        (junit("B"), "pass", []),
        (junit("B", "<failure/>"), "block", []),
        (junit("B", "<error/>"), "undecided", ["unscored"]),
        (junit("B", totals='failures="1"'), "undecided", ["unfinished"]),
    ],
)
def test_a_tools_word_on_a_later_file_counts(folders, second, verdict, problems):
    paths = folders({"A.xml": junit("A"), "B.xml": junit("B")}, {"A.xml": junit("A"), "B.xml": second})
    decision = compare(*paths, ONLY_QUALITY)
    assert (decision.verdict, kinds(decision)) == (verdict, problems)
    assert phrase("one_class") not in [notice.kind for notice in decision.notices]


def test_suites_in_different_files_tell_equal_ids_apart(folders):
    first = {"A.xml": junit("A", classname="test")}
    paths = folders(*(first | {"B.xml": junit("B", inside, classname="test")} for inside in ("", "<failure/>")))
    assert compare(*paths, ONLY_QUALITY).regressions == ["B::test::t"]


def test_refusals(folders, monkeypatch):
    base, candidate = folders({}, {"a.json": "[{", "b.md": ""})
    assert "holds no result files" in str(load_path(base).problem)
    assert '"a.json", it is not valid JSON' in str(load_path(candidate).problem)
    monkeypatch.setattr(inputs, "MAX_FOLDER_FILES", 1)
    assert "more than 1 files" in str(load_path(candidate).problem)


def test_a_check_that_changed_in_a_later_file_is_noticed(folders):
    def halves(threshold):
        rows = json.loads(samples.fixture("promptfoo-threshold.json"))["results"]["results"]
        rows[-1]["testCase"]["threshold"] = threshold
        return {"a.jsonl": rows[:6], "b.jsonl": rows[6:]}

    assert "changed_check" in kinds(compare(*folders(halves(0.5), halves(0.1))))


def test_a_report_is_not_written_into_a_run(folders, capsys):
    base, candidate = folders(by_group(BASE), by_group(PASSING))
    with pytest.raises(SystemExit):
        main(["check", str(base), str(candidate), "--output", str(candidate / "report.json")])
    assert "would become part of that run" in capsys.readouterr().err
