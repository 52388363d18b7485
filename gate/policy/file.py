"""The policy as TOML: reading it strictly, and writing it back."""

import os
import tomllib
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from gate.base import toml_text
from gate.base.column_spec import ColumnSpec
from gate.base.display import listing, shorten
from gate.base.limits import MAX_MEASURES, MAX_POLICY_BYTES
from gate.base.names import FIELDS, ROLE_WORDS
from gate.base.problems import Problem, UnreadableError
from gate.policy.columns import SCORE_TESTS, read_columns, read_score_column
from gate.policy.model import Key, Policy
from gate.readers.inputs import check_bytes, read_file
from gate.readers.text import to_utf8
from gate.rules import DEFAULT_RULES, RULES, settings
from gate.rules.scores import SETTINGS, ScoreTable, with_default_limit

_ROLES = {word: role for role, word in ROLE_WORDS.items()}
_MOST_ERRORS = 30
Readers = Mapping[str, Callable[[Any], Any]]


def load_policy(path: str | os.PathLike[str]) -> Policy:
    try:
        return parse_policy_file(read_file(path, MAX_POLICY_BYTES), Path(path).name)
    except UnreadableError as error:
        return _unreadable(Path(path).name, str(error), error.remedy)


def parse_policy_file(data: bytes, file: str) -> Policy:
    if not data.strip():
        # In CI, a failed `git show > policy.toml` leaves this behind, and the defaults may be looser.
        return _unreadable(file, "it is empty", "For the default rules, give no policy.")
    return parse_policy(data, file)


def parse_policy(data: bytes, file: str = "policy") -> Policy:
    """Never raises: an invalid policy comes back with its `problem`."""
    try:
        check_bytes(len(data), MAX_POLICY_BYTES)
        document = tomllib.loads(to_utf8(data).decode(), parse_float=Decimal)
    except UnreadableError as error:
        return _unreadable(file, str(error), error.remedy)
    except (ValueError, ArithmeticError, RecursionError) as error:
        remedy = (
            'Retype that line, with plain spaces, straight quotes and a decimal point: name = "x", max_ratio = 1.2.'
        )
        return _unreadable(file, f"it is not valid TOML ({shorten(str(error), 120)})", remedy)
    return policy_from(document, file)


def policy_from(document: Mapping[str, Any], file: str = "policy") -> Policy:
    """From a parsed file or `Policy.to_document()`. Numbers may be text, as a user types them."""
    errors: dict[Key, str] = {}
    read = partial(_read_table, errors)
    rules: Readers = {
        name: partial(read, ("rules", name), {key: setting.read for key, setting in rule.settings.items()})
        for name, rule in RULES.items()
    }
    readers: Readers = {
        **dict.fromkeys(("name", "reason", "replaces"), settings.text),
        "groups": _groups,
        "min_per_group": settings.whole_number,
        "off": _rule_names,
        "ignore": settings.names,
        "unscored": settings.one_of("undecided", "worst-case"),
        "new_questions": settings.one_of("undecided", "report"),
        "max_gaps": settings.share,
        "set_aside": _reasons,
        "weights": settings.by_group(settings.positive),
        "rules": partial(read, ("rules",), rules),
        **{table: partial(_read_scores, errors, table) for table in SETTINGS},
        "columns": partial(read, ("columns",), {field: partial(read_columns, field) for field in FIELDS}),
        "where": partial(read, ("where",), dict.fromkeys(("baseline", "candidate", "both"), _rows)),
    }
    found = read((), readers, document)
    found["where"] = {_ROLES[word]: rows for word, rows in found.get("where", {}).items()}
    off, configured = found.pop("off", ()), found.pop("rules", {})
    errors |= {("rules", name): "is both configured and listed in off" for name in off if name in configured}
    on = [name for name in RULES if name in configured or (name in DEFAULT_RULES and name not in off)]
    found["rules"] = {name: RULES[name].defaults | configured.get(name, {}) for name in on}
    for name, own in found["rules"].items():
        missing = [key for key, value in own.items() if value is None and key not in document["rules"][name]]
        if missing:
            errors["rules", name] = f"needs {listing(missing)}"
    _add_scores(found, errors)
    problem = None
    if errors:
        remedy = "Correct the policy; no part of an invalid one is trusted."
        examples = tuple(shorten(f"{'.'.join(key)} {error}", 300) for key, error in list(errors.items())[:_MOST_ERRORS])
        problem = Problem("invalid_policy", file, "the policy is invalid", remedy, count=len(errors), examples=examples)
    return Policy(**found, problem=problem, mistakes=errors)


def _read_scores(errors: dict[Key, str], table: ScoreTable, entries: object) -> dict[str, Any]:
    """Only those with no mistake, since the rest could not even be read."""
    if not isinstance(entries, Mapping) or len(entries) > MAX_MEASURES:
        raise ValueError(f"must hold up to {MAX_MEASURES} tables, each under a heading such as [{table}.NAME]")
    readers = {key: setting.read for key, setting in SETTINGS[table].items()}
    of_the_column = ("column", *(SCORE_TESTS if table == "scores" else ()))
    readers |= dict.fromkeys(of_the_column, lambda value: value)
    defaults, found = {key: setting.default for key, setting in SETTINGS[table].items()}, {}
    for name, entry in entries.items():
        known = len(errors)
        if (
            not isinstance(entry, Mapping)
            or not str(name).strip()
            or any(isinstance(entry[key], Mapping) for key in entry.keys() - {"column"})
        ):
            errors[table, name] = f'must be a table of limits; put a name with a dot in quotes, as in [{table}."a.b"]'
            continue
        own = defaults | _read_table(errors, (table, name), readers, entry)
        try:
            spec = read_score_column({"column": name} | {key: own.pop(key) for key in of_the_column if key in own})
            own["column"] = spec
        except ValueError as error:
            errors[table, name] = str(error)
        if table == "scores" and "better" not in entry:
            errors[table, name] = 'needs better = "higher" or better = "lower"'
        if len(errors) == known:
            found[name] = with_default_limit(table, own)
    return found


def _add_scores(found: dict[str, Any], errors: dict[Key, str]) -> None:
    tables = {table: found.pop(table, {}) for table in SETTINGS}
    errors |= {("costs", name): "is also the name of a score" for name in tables["costs"] if name in tables["scores"]}
    for table, entries in tables.items():
        for name, own in entries.items():
            found["rules"][f"{table}.{name}"] = {key: value for key, value in own.items() if key != "column"}
            if own.get("column", ColumnSpec(name)) != ColumnSpec(name):
                found.setdefault("columns", {})[f"{table}.{name}"] = (own["column"],)


def to_toml(policy: Policy) -> str:
    document = policy.to_document()
    rules = document.pop("rules", {})
    scores = {
        f"{table}.{toml_text.key(name)}": own for table in SETTINGS for name, own in document.pop(table, {}).items()
    }
    tables = {name: document.pop(name) for name in ("weights", "columns", "where", "set_aside") if name in document}
    parts = [
        "\n".join(toml_text.line(key, value) for key, value in document.items()),
        *(toml_text.section(f"rules.{name}", own) for name, own in rules.items() if own or name not in DEFAULT_RULES),
        *(toml_text.section(name, entries) for name, entries in (scores | tables).items()),
    ]
    return "\n\n".join(parts) + "\n"


def _unreadable(file: str, message: str, remedy: str) -> Policy:
    return Policy(problem=Problem("invalid_policy", file, message, remedy))


def _read_table(errors: dict[Key, str], path: Key, readers: Readers, table: object) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise ValueError(f"must be a table, under the heading [{'.'.join(path)}]")
    found = {}
    for key, value in table.items():
        try:
            if key not in readers:
                raise ValueError(f"is not a known key{_hint(key, readers)}")
            found[key] = readers[key](value)
        except ValueError as error:
            errors[*path, key] = str(error)
    return found


def _hint(key: str, known: Collection[str]) -> str:
    if key in ("off", "ignore", "groups", "min_per_group", "unscored", "new_questions", "max_gaps", "name", "reason"):
        return " here (move it above the first [heading])"
    return settings.nearest(key, known)


def _groups(value: object) -> tuple[str, ...]:
    if not (groups := settings.names(value)):
        raise ValueError("must name at least one group, or be left out")
    return groups


def _rule_names(value: object) -> tuple[str, ...]:
    found = settings.names(value)
    for name in found:
        if name not in RULES:
            raise ValueError(f'lists "{name}", which is no rule{_hint(name, RULES)}')
    return found


def _reasons(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(own, str) and own.strip() for own in value.values()):
        raise ValueError('must give each id its reason, as in q17 = "Out of date"; put an id with a dot in quotes')
    return {str(question).strip(): settings.settled(reason) for question, reason in value.items()}


def _rows(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(item, str | int) for item in value.values()):
        raise ValueError('must be a table of columns and values, such as { model = "v1" }')
    return {
        name: settings.settled(item) if isinstance(item, str) else toml_text.value(item) for name, item in value.items()
    }
