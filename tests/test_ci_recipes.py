"""The judging script of each recipe in docs/ci, run against a repository whose branch has loosened everything."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "sample_data" / "help-centre"
HOSTS = {"github": "reports", "gitlab": "gate-reports"}


def recipe(host):
    return (ROOT / "docs" / "ci" / f"{host}.yml").read_text("utf-8")


def script_of(host):
    script = re.search(r" \|\n(( +).*\n(?:\2.*\n)*)", recipe(host))[1]
    return re.sub(r"pip install .*\n", "", textwrap.dedent(script))


@pytest.mark.parametrize("has_reviews", [False, True])
@pytest.mark.parametrize("host", HOSTS)
def test_a_recipe_takes_all_but_the_candidate_from_the_protected_branch(tmp_path, host, has_reviews):
    origin, work = tmp_path / "origin", tmp_path / "work"
    shutil.copytree(SAMPLE, origin / "eval")
    if has_reviews:
        (origin / "eval" / "reviews.csv").write_text("side,sha256,id,trial,field,value,reviewer,reason\n")
    commit = "git init -qb main && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm eval"
    clones = "git clone -q . ../work && git clone -q . ../work/trusted"
    subprocess.run(f"{commit} && {clones}", shell=True, cwd=origin, check=True)
    (work / "change").mkdir()
    for copy in ("candidate.jsonl", "change/candidate.jsonl", "eval/baseline.jsonl"):
        shutil.copy(SAMPLE / "candidate.jsonl", work / copy)
    (work / "eval" / "policy.toml").write_text('off = ["critical_regression", "macro_regression"]')
    variables = {"CI_DEFAULT_BRANCH": "main", "TMPDIR": str(tmp_path)}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", script_of(host)], cwd=work, env=os.environ | variables, capture_output=True)
    report = json.loads((work / HOSTS[host] / "gate.json").read_text("utf-8"))
    assert (done.returncode, report["verdict"], report["review"] is not None) == (1, "block", has_reviews)
    assert "critical_regression" in report["reasons"]
    assert "questions" in report["inputs"]


def test_no_expression_is_expanded_into_a_shell():
    assert "${{" not in script_of("github")
    assert not re.search(r"run:.*\$\{\{", recipe("github"))
