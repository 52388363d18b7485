"""Facts about a whole run, picked from the settings that stand outside its rows.

Facts go into reports, and settings can hold keys, private paths and answers, so few of them become facts.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from gate.base.names import SIDES, fact_name, unmarked
from gate.base.problems import UnreadableError
from gate.readers.records import Record, cell_text, leaves

_SECRET = re.compile(r"key|secret|token(?!s|izer)|passw|auth|credential|header|cookie|(?<![a-z])env(?![a-z])", re.I)
_LOCATION = re.compile(r"""(?:\b[a-z]{2,10}://|(?<![\w./<}-])(?:~?/(?=[^\s/]+/)|[A-Za-z]:[\\/]|\\\\))[^\s"']+""")


def dotted_texts(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each value that is not blank, as text, under its dotted name."""
    texts = ((name, cell_text(value)) for name, (value,) in leaves([settings], 0))
    return {name: text.strip() for name, text in texts if text and text.strip()}


def known_facts(*sources: Mapping[str, Any] | None) -> dict[str, str]:
    """Those of a tool's settings that have a known name. Of two with one name, the later is kept."""
    facts = {}
    for settings in filter(None, sources):
        named = {key: value for key, value in settings.items() if fact_name(key) or isinstance(value, Mapping)}
        for key, value in dotted_texts(named).items():
            holds_a_secret = value.startswith(("[", "{")) and _SECRET.search(value)
            if (name := fact_name(key)) and not _SECRET.search(key) and not holds_a_secret:
                facts[name] = without_locations(value)
    return facts


def envelope_facts(envelope: Record) -> dict[str, str]:
    """From the object around a JSON file's rows: everything under "run", and known facts from elsewhere."""
    run = envelope.get("run") or {}
    if not isinstance(run, dict):
        raise UnreadableError('its "run" is not an object', 'Write it as {"dataset_version": "...", ...}.')
    # Anything else outside "run", such as a list of failures, may quote answers.
    outside = {name: text for name, text in dotted_texts(envelope).items() if not name.startswith("run.")}
    # Beside "config.model", a plain "model" wins.
    facts = {_lifted(name): outside.get(_lifted(name), text) for name, text in outside.items()}
    return {name: text for name, text in facts.items() if _is_a_fact(name)} | dotted_texts(run)


def _lifted(name: str) -> str:
    """The name "config.model" becomes "model". "baseline.model" stays, since it is a fact about one of two runs."""
    inner = name.partition(".")[2]
    return inner if fact_name(inner) and not _without_its_side(name) else name


def _without_its_side(name: str) -> list[str]:
    return [bare for side in SIDES if (bare := unmarked(name, side))]


def _is_a_fact(name: str) -> bool:
    return any(map(fact_name, [name, *_without_its_side(name)]))


def without_locations(text: str) -> str:
    """Paths and URLs shrink to their last name. The hash keeps two different ones from comparing equal."""

    def last_name(match: re.Match[str]) -> str:
        if re.fullmatch(r"file://[\w.-]+(?:/[\w.-]+)*:?", match[0]):
            return match[0]
        name = re.split(r"[\\/@]", re.split(r"[?#]", match[0])[0].rstrip("/"))[-1]
        return f"…/{name} ({hashlib.sha256(match[0].encode()).hexdigest()[:6]})"

    return _LOCATION.sub(last_name, text)
