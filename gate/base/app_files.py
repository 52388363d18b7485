"""Where the dashboard's own files are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent

# How `gate ui` tells the dashboard about its arguments.
FOLDER_VARIABLE = "GATE_FOLDER"
LOG_VARIABLE = "GATE_LOG"
