"""Open the dashboard in a browser.

example:
  gate ui --port 8600
"""

import argparse
import os
import sys

from gate.app_files import APP_FOLDER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")


def run(options: argparse.Namespace) -> int:
    # -P keeps the working directory, which may hold anyone's files, off the import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_FOLDER / "app.py")]
    if options.port:
        command.append(f"--server.port={options.port}")
    os.execv(sys.executable, command)
