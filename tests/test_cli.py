import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gate
from gate.cli import COMMANDS, build_parser, main
from gate.log import Author, Log
from gate.samples import samples
from tests.runs import BASE, BLOCKED, PASSING

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in {"base.csv": BASE, "blocked.csv": BLOCKED, "passing.csv": PASSING}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def run(line):
    try:
        return main(line.split())
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(
    ("candidate", "code", "word"),
    [("passing.csv", 0, "PASS"), ("blocked.csv", 1, "BLOCK"), ("gone.csv", 2, "UNDECIDED")],
)
def test_the_exit_code_is_the_verdict(candidate, code, word):
    done = subprocess.run(
        [sys.executable, "-m", "gate", "check", "base.csv", candidate], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (code, word, "")


@pytest.mark.parametrize("fault", ["import gate.engine; gate.engine.judge = None", "sys.modules['numpy'] = None"])
def test_a_crash_is_neither_pass_nor_block(fault):
    script = f"import sys; {fault}; from gate.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "check", "base.csv", "passing.csv"], capture_output=True)
    assert (done.returncode, done.stdout) == (70, b"")


def test_json_has_the_documented_keys_when_undecided_too(capsys):
    run("check base.csv gone.csv --format json")
    report = json.loads(capsys.readouterr().out)
    assert (report["format"], report["publish"], report["base"], report["candidate"]) == (1, False, None, None)
    assert report["problems"][0]["file"] == "gone.csv"


def test_one_command_writes_several_reports(capsys):
    assert run("check base.csv blocked.csv --output out/r.md --output out/r.xml") == 1
    assert capsys.readouterr().out.startswith("BLOCK")
    assert [Path(f"out/r.{suffix}").read_text("utf-8")[:2] for suffix in ("md", "xml")] == ["##", "<?"]
    run("check base.csv blocked.csv --format junit --output a --format json")
    assert (Path("a").read_text("utf-8")[:2], json.loads(capsys.readouterr().out)["verdict"]) == ("<?", "block")


@pytest.mark.parametrize(
    "flags",
    [
        "--output passing.csv",
        "--output a.md --output a.md",
        "--output base.csv/a.md",
        "--format json --format html",
        "--where nothing",
        "--where a=1 --where a=2",
        "--log gone.sqlite",
    ],
)
def test_wrong_usage_exits_with_2_and_touches_no_input(flags):
    assert run(f"check base.csv passing.csv {flags}") == 2
    assert Path("passing.csv").read_text() == PASSING


def test_the_log_appears_in_a_report_and_leaves_the_exit_code(capsys):
    Log(Path("log")).sign_off(gate.compare("base.csv", "blocked.csv"), Author("on-call"), "release", "hotfix")
    assert run("check base.csv blocked.csv --log log") == 1
    assert "release, overriding block" in capsys.readouterr().out


def test_verify_recomputes_under_the_reports_own_policy(capsys):
    Path("policy.toml").write_text("weights.faq = 9")
    run("check base.csv blocked.csv --policy policy.toml --where critical=false --output r.json")
    assert run("verify r.json base.csv blocked.csv") == 0
    assert run("verify r.json base.csv passing.csv") == 1
    assert "sha256.candidate" in capsys.readouterr().out
    assert run("verify base.csv base.csv blocked.csv") == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"verdict": "block"', '"verdict": "pass"'),
        ('"5/6"', '"1/2"'),
        ("max_drop = 0", "max_drop = 1"),
        ('"p": 0.75', '"p": 0.7'),
    ],
)
def test_verify_finds_an_edited_report(old, new):
    run("check base.csv blocked.csv --output r.json")
    Path("r.json").write_text(Path("r.json").read_text("utf-8").replace(old, new), "utf-8")
    assert run("verify r.json base.csv blocked.csv") == 1


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.folder)
def test_each_sample_gives_its_verdict_and_is_labelled(sample):
    paths = sample.paths
    decision = gate.compare(paths["baseline"], paths["candidate"], paths["policy"], questions=paths.get("questions"))
    assert decision.verdict == sample.verdict
    assert "synthetic" in paths["policy"].read_text("utf-8").lower()


@pytest.mark.parametrize("name", [module.__name__.rpartition(".")[2] for module in COMMANDS])
def test_the_docs_cover_every_command_and_flag(name, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([name, "--help"])
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    flags = set(re.findall(r"--[a-z-]+[a-z]", capsys.readouterr().out.partition("\n\n")[0])) - {"--help"}
    assert [word for word in (f"gate {name}", *flags) if word not in docs] == []
