"""Open the dashboard in a browser.

example:
  gate ui runs/
"""

import argparse
import os
from pathlib import Path

from gate.base.app_files import APP_FOLDER, FOLDER_VARIABLE, LOG_VARIABLE
from gate.base.sign_in_settings import SecretsError, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, help="offer the runs and policies in here")
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument(
        "--log", metavar="FILE", type=Path, help="default: decisions.sqlite in FOLDER, or in ~/.paired-gate"
    )
    shared = parser.add_argument_group("a shared server")
    shared.add_argument("--host", metavar="NAME", help="the host name that visitors type")
    shared.add_argument("--address", help="the address to listen on; default: 127.0.0.1")
    shared.add_argument("--secrets", metavar="FILE", type=Path, help="the OIDC settings and the allow-list")


def run(options: argparse.Namespace) -> int:
    if options.folder and not options.folder.is_dir():
        options.usage_error(f"{options.folder} is not a folder")
    if options.secrets:
        try:
            load_settings(options.secrets)
        except SecretsError as error:
            options.usage_error(f"--secrets {options.secrets} {error}")
    if options.address and not options.host:
        options.usage_error("--address needs --host, the name that visitors type")
    for variable, path in ((FOLDER_VARIABLE, options.folder), (LOG_VARIABLE, options.log)):
        if path:
            os.environ[variable] = str(path.resolve())
    settings = {
        "server.port": options.port,
        "server.address": options.address,
        "server.allowedHosts": options.host,
        # Left unset, Streamlit asks an outside service for this machine's address.
        "browser.serverAddress": options.host,
        "secrets.files": options.secrets and options.secrets.absolute(),
    }
    flags = [f"--{name}={value}" for name, value in settings.items() if value]
    # Slow to import, and no other command needs it.
    from streamlit.web.cli import main

    main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="gate ui")
    return 0
