"""What the server holds beyond a visitor's own uploads, and who may see it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from gate.base.app_files import FOLDER_VARIABLE, LOG_VARIABLE
from gate.review.log import Log
from gate.ui import show

_LOOPBACK = frozenset({"127.0.0.1", "localhost", "::1"})


@dataclass(frozen=True)
class Access:
    """The folder and the log are None for anyone who may not see them."""

    folder: Path | None = None
    log: Log | None = None
    identity: str | None = None
    refusal: str = ""


def has_folder() -> bool:
    return bool(os.environ.get(FOLDER_VARIABLE))


def current() -> Access:
    if not _has_login() and _only_loopback():
        return _granted(None)
    if not _has_login():
        return Access(refusal="This shared server has no sign-in, so it offers uploads only, private to you.")
    if not st.user.get("is_logged_in"):
        return Access(refusal="Sign in to see the team's runs and decisions. Uploads work without that.")
    identity = allowed_identity(st.user.to_dict(), st.secrets.get("gate", {}).get("allow", []))
    return (
        _granted(identity)
        if identity
        else Access(refusal="You are not on this server's allow-list. Uploads still work.")
    )


def allowed_identity(claims: Mapping[str, object], allow: object) -> str | None:
    """Anyone can type an address into some providers, so one counts only if it is verified."""
    listed = [name for name in allow if isinstance(name, str)] if isinstance(allow, list) else []
    email, subject = claims.get("email"), claims.get("sub")
    verified = email if isinstance(email, str) and claims.get("email_verified") is True else None
    # Compared as ASCII: Unicode lower-cases the Kelvin sign to "k".
    if verified and verified.encode().lower() in [name.encode().lower() for name in listed]:
        return verified
    return verified or str(subject) if subject in listed else None


def account(access: Access) -> None:
    if not _has_login():
        return
    if st.user.get("is_logged_in"):
        show.text(f"Signed in as {access.identity}" if access.identity else access.refusal, quiet=True)
        st.button("Sign out", on_click=st.logout)
    else:
        st.button("Sign in", on_click=st.login, type="primary")


def _granted(identity: str | None) -> Access:
    folder = Path(os.environ[FOLDER_VARIABLE]) if has_folder() else None
    default_log = (folder or Path.home() / ".paired-gate") / "decisions.sqlite"
    return Access(folder, Log(Path(os.environ.get(LOG_VARIABLE) or default_log)), identity)


def _has_login() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def _only_loopback() -> bool:
    """Behind a proxy the address is still loopback, but the Host is not."""
    hosts = st.get_option("server.allowedHosts")
    return bool(hosts) and {st.get_option("server.address"), *hosts} <= _LOOPBACK
