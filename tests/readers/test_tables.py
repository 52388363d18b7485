"""Tables as people save them give the clean file's values, or a message that names the cause."""

import gzip
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from gate.readers import json_text, read_table
from tests.readers.files import (
    RECORDS,
    archive,
    as_json,
    assert_is_the_clean_run,
    parquet,
    problems_of,
    refusal,
    run_of,
    values,
)
from tests.small_runs import as_bytes

CSV = """id,group,critical,ok,leak,latency_ms
faq1,faq,false,true,false,110.5
faq2,faq,false,true,false,98
faq3,faq,false,true,false,110
policy1,policy,true,false,false,110
"""
CHINESE = CSV.replace(CSV.split()[0], "编号,分组,是否关键,是否通过,是否泄露,耗时（毫秒）")
CHINESE = CHINESE.replace("true", "是").replace("false", "否")
SAVED = {
    "commas": CSV,
    "tabs in UTF-16": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a BOM": CSV.encode("utf-8-sig"),
    "semicolons and a decimal comma": CSV.replace(",", ";").replace("110.5", "110,5"),
    "bars": CSV.replace(",", "|"),
    "a title and empty rows": "March release,,,,,\n\n" + CSV.replace("\nfaq3", "\n,,,,,\n\nfaq3"),
    "typed headers": CSV.replace(CSV.split()[0], "Question ID, Category ,Is Critical,Passed,Leaked,Latency (ms)"),
    "typed values": CSV.replace("false,true,false,98", "N,Pass,no,98 ms").replace("true,false,false", "Y,0,0.0"),
    "seconds in a cell": CSV.replace("110.5", "0.1105 s"),
    "Chinese in GB18030": CHINESE.encode("gb18030"),
    "gzip": gzip.compress(CSV.encode()),
    "gzip in two members": gzip.compress(CSV[:70].encode()) + gzip.compress(CSV[70:].encode()),
    "JSON Lines": RECORDS,
    "gzipped JSON Lines": gzip.compress(as_bytes(RECORDS)),
    "a JSON array": as_json(RECORDS),
    "JSON with a BOM": b"\xef\xbb\xbf" + as_json(RECORDS),
    "JSON with results": as_json({"run": {"model": "m"}, "results": RECORDS}),
    "JSON with another key": as_json({"model": "m", "data": RECORDS}),
    "JSON as pandas writes it": pd.DataFrame(RECORDS).to_json(),
    "JSON with a list per column": as_json(pd.DataFrame(RECORDS).to_dict("list")),
    "Parquet": parquet(RECORDS),
    "Parquet in row groups": parquet(RECORDS, row_group_size=1, compression="zstd"),
    "Parquet with a struct": parquet([{"metadata": record} for record in RECORDS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_saved_forms_read_as_the_clean_file(content):
    assert_is_the_clean_run(content)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('id,ok,latency_ms\na,1,"1,200"\n', "ambiguous_latency"),
        ("id;ok;latency_ms\na;1;1.200\n", "ambiguous_latency"),
        ("id,passed,correct\na,1,0\n", "ambiguous_ok_column"),
        ("id,ok\na,0.8\n", "invalid_ok"),
        ("id,ok,leak\na,1,pass\n", "invalid_leak"),
    ],
)
def test_nothing_is_guessed(content, kind):
    assert [problem.kind for problem in problems_of(run_of(content))] == [kind]


def test_parquet_keeps_the_digits_that_were_written():
    table = pa.table(
        {
            "id": pa.array([7.0, 2.0**40]),
            "score": pa.array([0.7, 0.69], pa.float32()),
            "latency_ms": pa.array([Decimal("121.2"), None]),
            "picture": pa.array([b"\xff\xfe", b""]),
        }
    )
    run = run_of(parquet(table), '[columns]\nok = { column = "score", at_least = 0.7 }')
    assert values(run, "id") == ["7", "1099511627776"]
    assert values(run, "ok") == [True, False]
    assert values(run, "latency") == [121.2, None]


@pytest.mark.parametrize("wrap", [b"[%b]", b"%b\n", b'{"id": "first"}\n%b\n'])
def test_half_a_surrogate_pair_is_replaced(wrap):
    row = rb'{"id": "a", "answer": "cut \ud83d whole \ud83d\ude00 low \udc00 text \\ud83d"}'
    assert values(run_of(wrap % row), "answer")[-1] == "cut \ufffd whole 😀 low \ufffd text \\ud83d"


@pytest.fixture
def many(monkeypatch):
    monkeypatch.setattr(json_text, "BLOCK_BYTES", 4096)
    return [{"id": f"2024-01-{n}", "ok": n % 3 == 0, "more": {"ms": n / 2}} for n in range(2000)]


@pytest.mark.parametrize(
    "odd",
    [{}, {"ok": "error"}, {"leak": True}, {"id": 7}, {"id": "},{" * 3000}, {"parts": [{"a": 1}, {"a": 2}] * 1000}],
    ids=["plain", "other type", "new key", "number", "a cut inside text", "a cut inside a list"],
)
def test_blocks_read_as_the_whole_document_does(many, odd, monkeypatch):
    many[1500] |= odd
    forms = (many, as_json(many), as_json({"results": many, "run": {"model": "m"}}))
    tables = [read_table(as_bytes(form)) for form in forms]
    monkeypatch.setattr(json_text, "BLOCK_BYTES", 2**30)
    whole = read_table(as_json(many)).data.to_pylist()
    assert [table.data.to_pylist() == whole for table in tables] == [True] * 3
    assert tables[2].facts == {"model": "m"}


def test_a_long_array_is_refused_for_one_bad_row(many):
    text = as_json(many)
    assert "not valid JSON" in refusal(text[:-1])
    assert "not a JSON object" in refusal(as_json([*many[:1500], None, *many[1500:]]))
    assert "duplicate key" in refusal(text.replace(b'"id": "2024-01-1500"', b'"ok": true, "id": "x"'))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Excel file"),
        (b"%PDF-1.7", "PDF"),
        (b"\x28\xb5\x2f\xfd", "Unpack it"),
        (gzip.compress(gzip.compress(b"id\n")), "gzip twice"),
        (archive({"content.xml": ""}), "OpenDocument"),
        (archive({"xl/workbook.bin": ""}), ".xlsb"),
        (archive({"run.csv": CSV}), "Unpack it"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("<!DOCTYPE html><html></html>", "web page"),
        ('<?xml version="1.0"?><Workbook/>', "no JUnit report"),
        ('```json\n{"id": 1}\n```', "code fence"),
        ('// March\n{"id": 1}', "comment"),
        ("", "empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_other_files_are_named(content, cause):
    assert cause in refusal(content)


def test_a_csv_loads_no_reader_of_another_format_and_no_tool():
    code = "import sys, gate.readers.inputs as r; r.load_bytes('run', b'id,ok\\na,1'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    libraries = {"python_calamine", "pyarrow.parquet", "pyarrow.json", "jiter", "pyexpat", "charset_normalizer"}
    assert not libraries & set(loaded)
    assert [module for module in loaded if module.startswith("gate.readers.tools.")] == []
