"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", blocks("python.md", "python"))
def test_the_python_examples_hold(example, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "assert" in example
    exec(example, {})


def test_the_ci_recipe_ignores_a_policy_loosened_on_the_branch(tmp_path):
    sample, origin, work = ROOT / "sample_data" / "help-centre", tmp_path / "origin", tmp_path / "work"
    shutil.copytree(sample, origin / "eval")
    commit = "git init -qb main && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm eval"
    subprocess.run(f"{commit} && git clone -q . ../work", shell=True, cwd=origin, check=True)
    shutil.copy(sample / "candidate.jsonl", work)
    (work / "eval" / "policy.toml").write_text('off = ["critical_regression", "macro_regression"]')
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", blocks("reports.md", "sh")[-1]], cwd=work, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert (done.returncode, done.stdout[:5]) == (1, b"BLOCK")
    assert len(list((work / "reports").iterdir())) == 4
