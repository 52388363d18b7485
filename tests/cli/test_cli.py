import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import gate
from gate.base.app_files import samples
from gate.cli import COMMANDS, build_parser, main
from gate.reports import SUFFIXES
from gate.review.log import Author, Log
from tests.review.logs import sign_off
from tests.small_runs import BASE, BLOCKED, PASSING

ROOT = Path(__file__).parents[2]
GATE = [sys.executable, "-m", "gate"]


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


@pytest.mark.parametrize(
    "fault", ["import gate.judge.engine; gate.judge.engine.judge = None", "sys.modules['numpy'] = None"]
)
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
    sign_off(Log(Path("log")), gate.compare("base.csv", "blocked.csv"), Author("on-call"), "release", "hotfix")
    assert run("check base.csv blocked.csv --log log") == 1
    assert "release, overriding block" in capsys.readouterr().out


@pytest.mark.parametrize(
    "line",
    [
        "check base.csv passing.csv --policy a.toml --policy b.toml",
        "check base.csv passing.csv --questions base.csv --ques=base.csv",
        "check base.csv passing.csv --log a --log b",
        "init base.csv --output a.toml --output b.toml",
        "verify r.json base.csv passing.csv --questions a --questions b",
    ],
)
def test_an_option_with_one_value_cannot_be_repeated(line, capsys):
    assert run(line) == 2
    assert "is given twice" in capsys.readouterr().err


def test_the_version_is_printed_and_recorded(capsys):
    assert run("--version") == 0
    assert capsys.readouterr().out == f"Paired Gate {gate.__version__}\n"
    run("check base.csv passing.csv --format json")
    assert json.loads(capsys.readouterr().out)["version"] == gate.__version__


@pytest.mark.parametrize(
    "content",
    [
        PASSING,
        '{"format": 1, "id": "a", "ok": true}\n',
        '<?xml version="1.0"?>\n<testsuites name="pytest"/>',
        "PASS  src/answers.test.js\n",
        "## Notes\n",
        "<!doctype html>\n<title>Results</title>",
        "PAR1\0\0",
    ],
)
def test_output_leaves_a_file_that_is_no_report(content, capsys):
    Path("mine").write_text(content)
    assert run("check base.csv --output new.md --output mine") == 2
    assert "is not a report" in capsys.readouterr().err
    assert (Path("mine").read_text(), Path("new.md").exists()) == (content, False)


@pytest.mark.parametrize("format_name", SUFFIXES)
@pytest.mark.parametrize("earlier", ["passing.csv", "blocked.csv", "gone.csv --policy gone.toml"])
def test_output_replaces_an_empty_file_or_an_earlier_report(format_name, earlier):
    Path("report").touch()
    run(f"check base.csv {earlier} --format {format_name} --output report")
    assert Path("report").stat().st_size
    assert run("check base.csv blocked.csv --format json --output report") == 1
    assert json.loads(Path("report").read_text("utf-8"))["verdict"] == "block"


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_output_replaces_a_report_of_the_first_release(suffix):
    shutil.copy(Path(__file__).with_name("reports_0_1_0") / f"report{suffix}", "report")
    assert run("check base.csv passing.csv --output report") == 0
    assert Path("report").read_text("utf-8").startswith("PASS")


def test_output_to_a_device_works_and_keeps_what_the_stream_holds():
    command = [*GATE, "check", "base.csv", "passing.csv", "--format=json", "--output"]
    assert subprocess.run([*command, "/dev/stdout"], capture_output=True).stdout.startswith(b"{")
    assert subprocess.run([*command, os.devnull], capture_output=True).returncode == 0
    Path("job.log").write_text("earlier\n")
    with Path("job.log").open("a") as job:
        assert subprocess.run([*command, "/dev/stdout"], stdout=job).returncode == 0
    assert re.match(r"earlier\n\{.*\}\nPASS", Path("job.log").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("line", ["check base.csv blocked.csv", "init base.csv", "check base.csv --output /dev/stdout"])
def test_a_closed_pipe_ends_quietly_and_is_no_pass(line):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*GATE, *line.split()], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode in (2, 141)
    assert not re.search("Traceback|Exception", done.stderr)


def test_ctrl_c_ends_quietly_and_is_no_pass():
    os.mkfifo("slow.csv")
    process = subprocess.Popen(
        [*GATE, "check", "base.csv", "slow.csv"],
        stderr=subprocess.PIPE,
        # A test run in the background would pass on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with Path("slow.csv").open("w"):  # Opens once the command is reading it.
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors) == (-signal.SIGINT, b"")


def test_an_empty_name_for_the_reviews_is_no_pass_with_a_log_or_without():
    """As `--reviews "$REVIEWS"` gives where the variable is not set. The file that was meant may hold a leak."""
    sign_off(Log(Path("log")), gate.compare("base.csv", "blocked.csv"), Author("on-call"), "hold", "broken")
    assert run("check base.csv passing.csv --log log") == 0
    assert run("check base.csv passing.csv --reviews=") == 2
    assert run("check base.csv passing.csv --reviews= --log log") == 2


def test_a_damaged_log_entry_is_named(capsys):
    sign_off(Log(Path("log")), gate.compare("base.csv", "blocked.csv"), Author("on-call"), "hold", "broken")
    with closing(sqlite3.connect("log")) as database:
        database.executescript("DROP TRIGGER no_update; UPDATE entries SET reasons = '['")
    assert run("check base.csv blocked.csv --log log") == 2
    assert "Entry 1 of the decision log is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.folder)
def test_each_sample_gives_its_verdict_and_is_labelled(sample):
    paths = sample.paths
    decision = gate.compare(paths["baseline"], paths["candidate"], paths["policy"], questions=paths.get("questions"))
    assert decision.verdict == sample.verdict
    assert "synthetic" in paths["policy"].read_text("utf-8").lower()


@pytest.mark.parametrize("name", COMMANDS)
def test_the_docs_cover_every_command_and_flag(name, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([name, "--help"])
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    flags = set(re.findall(r"--[a-z-]+[a-z]", capsys.readouterr().out.partition("\n\n")[0])) - {"--help"}
    assert [word for word in (f"gate {name}", *flags) if word not in docs] == []
