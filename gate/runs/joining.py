"""Several sheets, lists or files as one table, with all that each says about its own rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa

from gate.base import names
from gate.base.display import listing
from gate.readers.records import stack
from gate.readers.table import Table
from gate.readers.tools.junit import ONE_CLASS
from gate.runs.facts import is_frozen


def joined(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    stated = dict.fromkeys(name for table in tables for name in table.facts)
    disputed = [name for name in stated if _is_disputed(name, tables)]
    needing_a_role = {name for table in tables for name in table.data.column_names if name not in table.accounted}
    is_graded = any(table.grading for table in tables)
    return replace(
        tables[0],
        data=stack([_with_facts_as_columns(table, disputed) for table in tables]),
        format=_each(table.format for table in tables),
        encoding=_each(table.encoding for table in tables),
        facts={name: _each(table.facts.get(name) for table in tables) for name in stated if name not in disputed},
        fields={field: spec for table in reversed(tables) for field, spec in table.fields.items()},
        accounted=frozenset(name for table in tables for name in table.accounted) - needing_a_role,
        error_column=_first(table.error_column for table in tables),
        unfinished=_first(map(_why_unfinished, tables)),
        comma_locale=any(table.comma_locale for table in tables),
        grading=[row for table in tables for row in table.grading or [()] * len(table.data)] if is_graded else (),
        directions={name: better for table in tables for name, better in table.directions.items()},
        notices={kind: text for table in tables for kind, text in table.notices.items() if kind != ONE_CLASS},
        why_unscored=_first(table.why_unscored for table in tables),
        unpacked=frozenset(name for table in tables for name in table.unpacked),
        part=None,
    )


def _is_disputed(fact: str, tables: Sequence[Table]) -> bool:
    return is_frozen(names.fact_name(fact) or fact) and len({table.facts.get(fact) for table in tables}) > 1


def _with_facts_as_columns(table: Table, facts: Sequence[str]) -> pa.Table:
    """A frozen condition that differs from file to file is then refused, as one that differs from row to row is."""
    data = table.data
    for name in facts:
        data = data.append_column(f"run.{name}", pa.repeat(table.facts.get(name, ""), len(data)))
    return data


def _why_unfinished(table: Table) -> str | None:
    return f"in {table.part}, {table.unfinished}" if table.unfinished else None


def _each(texts: Iterable[str | None]) -> str:
    return listing(list(dict.fromkeys(filter(None, texts))))


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, texts), None)
