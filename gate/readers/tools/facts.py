"""A tool's settings as facts about the run. Facts go into reports, and settings hold keys and private paths."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from gate.base.names import fact_name
from gate.readers.records import facts_of

_SECRET = re.compile(r"key|secret|token(?!s|izer)|passw|auth|credential|header|cookie|(?<![a-z])env(?![a-z])", re.I)
_LOCATION = re.compile(r"""(?:\b[a-z]{2,10}://|(?<![\w./<}-])(?:~?/(?=[^\s/]+/)|[A-Za-z]:[\\/]|\\\\))[^\s"']+""")

_CONNECTION = re.compile(
    r"api_?key\w*|(?:access|auth|session|bearer|api)_?token|\w*headers|env|label|delay|cache|\w*timeout\w*"
    r"|max_?(?:connections|retries|concurrency)|(?:api)?_?base_?url|api_?host",
    re.IGNORECASE,
)


def judge_settings(judge: object) -> object:
    """A judge without the way to reach it: a new key, host or timeout changes no grade."""
    if isinstance(judge, list):
        return list(map(judge_settings, judge))
    if not isinstance(judge, dict):
        return judge
    settings = {key: judge_settings(value) for key, value in judge.items() if not _CONNECTION.fullmatch(key)}
    settings = {key: value for key, value in settings.items() if value not in (None, {})}
    # A judge with no settings may be written as its name alone.
    return next(iter(settings.values())) if settings.keys() in ({"id"}, {"model"}) else settings


def known_facts(*settings: Mapping[str, Any] | None) -> dict[str, str]:
    """Only settings with a known name are kept; of two with one name, the later."""
    facts = {}
    for found in settings:
        named = {key: value for key, value in (found or {}).items() if fact_name(key) or isinstance(value, Mapping)}
        for key, value in facts_of(named).items():
            holds_settings = value.startswith(("[", "{")) and _SECRET.search(value)
            if (name := fact_name(key)) and not _SECRET.search(key) and not holds_settings:
                facts[name] = without_locations(value)
    return facts


def without_locations(text: str) -> str:
    """Paths and URLs shrink to their last name. The hash keeps two different ones from comparing equal."""

    def last_name(match: re.Match[str]) -> str:
        if re.fullmatch(r"file://[\w.-]+(?:/[\w.-]+)*:?", match[0]):
            return match[0]
        name = re.split(r"[\\/@]", re.split(r"[?#]", match[0])[0].rstrip("/"))[-1]
        return f"…/{name} ({hashlib.sha256(match[0].encode()).hexdigest()[:6]})"

    return _LOCATION.sub(last_name, text)
