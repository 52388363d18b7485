"""Synthetic files in each format, and short ways to see how one was read."""

import io
import json
import re
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gate.base.problems import UnreadableError
from gate.pairing.identity import build_index
from gate.pairing.inventory import take_inventory
from gate.pairing.inventory_problems import missing_data
from gate.policy.file import parse_policy
from gate.readers import read_table
from gate.runs import problems
from gate.runs.columns import ReadingPlan
from gate.runs.flags import BLANK, INVALID, NO, UNFORESEEN, UNKNOWN, YES
from gate.runs.problems import no_result
from gate.runs.run import read_run
from gate.runs.selection import select, with_part_names
from gate.runs.withholding import Withholding
from tests.small_runs import as_bytes

HEADER = ["id", "group", "critical", "ok", "leak", "latency_ms"]
ROWS = [
    ["faq1", "faq", False, True, False, 110.5],
    ["faq2", "faq", False, True, False, 98],
    ["faq3", "faq", False, True, False, 110],
    ["policy1", "policy", True, False, False, 110],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
NO_LEAK = '[columns]\nleak = { column = "checks.no_leak", equals = false }\n'

_MEANINGS = {YES: True, NO: False, BLANK: None, UNKNOWN: "unknown", INVALID: "invalid", UNFORESEEN: "unforeseen"}
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Cell(str):
    """The XML of a cell after its address: Cell('t="e"><v>#N/A</v>')."""


def fixture(name):
    return (Path(__file__).parent / "fixtures" / name).read_bytes()


def as_json(value):
    return json.dumps(value).encode()


def run_of(content, policy=""):
    rules = parse_policy(policy.encode(), "policy.toml").plan
    return read_run("run", select(with_part_names(read_table(as_bytes(content))), rules, {}, {}), rules)


def problems_of(run):
    withholding = Withholding([run.table], ReadingPlan())
    lacking = [no_result(run, withholding)] if run.ok is None and "ok" not in run.columns.rivals else []
    return [*lacking, *problems.find_problems(run, ReadingPlan(), withholding)]


def leak_advice(content):
    """The policy lines that the gate offers for a run's leak check."""
    run = run_of(content)
    inventory = take_inventory(
        [run], build_index([run], withholding := Withholding([run.table], ReadingPlan()))[0], ReadingPlan()
    )
    return next(missing_data(inventory, [run], "leak", withholding)).policy_lines


def values(run, field):
    if field in ("ok", "leak", "critical"):
        return [_MEANINGS[flag] for flag in getattr(run, field)]
    if field == "latency":
        return [None if value != value else value for value in run.latency.values]
    return run.text(field).to_pylist()


def ids_where(run, field, value):
    ids = values(run, "id" if "id" in run.columns.found else "question")
    return sorted(name for name, cell in zip(ids, values(run, field), strict=True) if cell == value)


def assert_is_the_clean_run(content):
    run = run_of(content)
    assert problems_of(run) == []
    for field, column in zip([*HEADER[:-1], "latency"], zip(*ROWS, strict=True), strict=True):
        assert values(run, field) == list(column)


def refusal(content):
    with pytest.raises(UnreadableError) as caught:
        run_of(content)
    return f"{caught.value}. {caught.value.remedy}"


def parquet(table, **options):
    sink = io.BytesIO()
    pq.write_table(table if isinstance(table, pa.Table) else pa.Table.from_pylist(table), sink, **options)
    return sink.getvalue()


def archive(members, method=zipfile.ZIP_DEFLATED):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content, method)
    return sink.getvalue()


def sheet_xml(rows, extra_rows="", after=""):
    def cell(value):
        if isinstance(value, Cell):
            return value
        if isinstance(value, str):
            return f't="inlineStr"><is><t>{escape(value)}</t></is>'
        return f't="b"><v>{int(value)}</v>' if isinstance(value, bool) else f"><v>{value}</v>"

    body = "".join(
        f'<row r="{number}">'
        + "".join(
            f'<c r="{chr(65 + at)}{number}" {cell(value)}</c>' for at, value in enumerate(row) if value is not None
        )
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    return f'<worksheet xmlns="{_MAIN}"><sheetData>{body}{extra_rows}</sheetData>{after}</worksheet>'


def workbook_parts(settings="", **sheets):
    """Each sheet is rows or XML. One whose name starts with "hidden" is hidden."""
    states = {name: "hidden" if re.match("hidden", name) else "visible" for name in sheets}
    listed = "".join(f'<sheet name="{name}" state="{states[name]}" r:id="{name}"/>' for name in sheets)
    link = '<Relationship Id="{}" Type="' + _LINKS + '/{}" Target="{}"/>'
    links = "".join(link.format(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
    return {
        "_rels/.rels": f"<Relationships>{link.format('book', 'officeDocument', 'xl/workbook.xml')}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{_LINKS}"><sheets>{listed}</sheets>{settings}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        **{
            f"xl/worksheets/{name}.xml": rows if isinstance(rows, str) else sheet_xml(rows)
            for name, rows in sheets.items()
        },
    }


def workbook(settings="", **sheets):
    return archive(workbook_parts(settings, **sheets))
