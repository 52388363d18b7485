"""Past a limit comes a refusal. Limits are lowered here, so that the files can stay small."""

import gzip
import tracemalloc

import pyarrow as pa
import pytest

from gate.readers import delimited, json_text, table
from tests.readers.files import Cell, archive, as_json, parquet, problems_of, refusal, run_of, workbook, workbook_parts

MEBIBYTE = 1024**2
WRITERS = {
    "CSV": lambda rows: "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])),
    "JSON Lines": lambda rows: rows,
    "JSON": as_json,
    "Parquet": parquet,
    "workbook": lambda rows: workbook(Run=[list(rows[0]), *(list(row.values()) for row in rows)]),
    "JUnit": lambda rows: "<testsuite>{}</testsuite>".format(
        "".join(f"<testcase>{''.join(f'<property name={key!r}/>' for key in row)}</testcase>" for row in rows)
    ),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(("limit", "noun"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns"), ("MAX_CELLS", "cells")])
def test_too_large_a_table(write, limit, noun, monkeypatch):
    monkeypatch.setattr(table, limit, 20)
    monkeypatch.setattr(delimited, "MAX_ROWS", 20)
    assert f"more than 20 {noun}" in refusal(write([{f"c{n}": "x" for n in range(21)}] * 21))


def repeated_text_workbook():
    parts = workbook_parts(Run=[[Cell('t="s"><v>0</v>')]] * 1000)
    return archive(parts | {"xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>"})


@pytest.mark.parametrize(
    "pack",
    [
        lambda: gzip.compress(bytes(MEBIBYTE)) * 30,
        lambda: archive({"header.json": bytes(30 * MEBIBYTE)}),
        lambda: parquet(pa.table({"id": pa.repeat("x" * 30_000, 1000)})),
        lambda: parquet(pa.table({"id": [["x" * 30_000] * 1000]})),
        repeated_text_workbook,
    ],
    ids=["gzip", "zip", "Parquet", "Parquet list", "workbook"],
)
def test_too_much_unpacked_is_refused_without_unpacking_it(pack, monkeypatch):
    content = pack()
    monkeypatch.setattr(table, "MAX_UNPACKED_BYTES", 20 * MEBIBYTE)
    tracemalloc.start()
    try:
        assert "unpacks to more than 20 MiB" in refusal(content)
        assert tracemalloc.get_traced_memory()[1] < 10 * MEBIBYTE
    finally:
        tracemalloc.stop()


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    "content",
    [as_json([nested(40)]), [nested(40)] * 2, '{"a":' * 10_000, "<testsuite>" * 10_000, parquet([nested(40)])],
    ids=["JSON", "JSON Lines", "very deep JSON", "XML", "Parquet"],
)
def test_too_deep(content):
    assert "more than 32 levels" in refusal(content)


def test_too_many_json_values(monkeypatch):
    monkeypatch.setattr(json_text, "MAX_JSON_VALUES", 100)
    assert "more than 100 values" in refusal(as_json({"id": [0] * 200}))


def test_too_many_groups():
    run = run_of("id,ok,group\n" + "".join(f"{n},1,{n}\n" for n in range(10_001)))
    assert [problem.kind for problem in problems_of(run)] == ["too_many_groups"]
