"""The wheel holds the dashboard, and no secret."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", ".bench", ".*_cache", "tests"))
    (source / ".streamlit" / "secrets.toml").write_text("secret = 1")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    with zipfile.ZipFile(next((source / "dist").iterdir())) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(site)
    assert {"gate/_app/app.py", "gate/_app/pages/review.py", "gate/_app/.streamlit/config.toml"} <= names
    assert not [name for name in names if "secrets" in name or "__pycache__" in name]
    runs = [f"gate/_app/sample_data/four-questions/{side}.csv" for side in ("baseline", "candidate")]
    done = subprocess.run(
        [sys.executable, "-m", "gate", "check", *runs, "--format=html"], cwd=site, capture_output=True
    )
    assert (done.returncode, done.stdout[:15]) == (1, b"<!doctype html>")
