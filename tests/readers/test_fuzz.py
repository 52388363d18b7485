"""Any bytes give a table or a refusal, any table gives a decision, and a cut-off file is never a shorter run."""

import csv
import gzip
import io
import json
import os
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.base.problems import UnreadableError
from gate.readers import read_table
from gate.readers.packed import Archive
from gate.readers.records import as_strings
from tests.readers.files import HEADER, RECORDS, ROWS, archive, as_json, fixture, parquet, workbook, workbook_parts
from tests.small_runs import BASE, as_bytes, check

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    0.5,
    float("nan"),
    float("inf"),
    10**400,
    "",
    "x",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"": {}},
]
ODD_BYTES = [b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"{", b"]", b"<", b"null", b"\\ud800", b"9" * 30, b"&a;", b""]


def _documents():
    promptfoo, deepeval, azure = (
        json.loads(fixture(name)) for name in ("promptfoo-threshold.json", "deepeval-error.json", "azure-error.json")
    )
    del promptfoo["results"]["results"][2:], promptfoo["config"]["tests"], deepeval["testCases"][2:], azure["rows"][2:]
    log = Archive(fixture("inspect-scorers.eval"))
    sample = json.loads(log.read("samples/faq-01_epoch_1.json")) | {"events": [{}], "events_data": None}
    return {
        "plain": {"run": {"model": "m"}, "results": RECORDS},
        "promptfoo": promptfoo,
        "Inspect": json.loads(log.read("header.json")) | {"samples": [sample]},
        "DeepEval": deepeval,
        "Azure": azure,
        "lm-eval": [json.loads(line) for line in fixture("lm-eval-filters.jsonl").splitlines()[:2]],
    }


DOCUMENTS = _documents()
WITH_AN_END = {
    "gzip": gzip.compress(BASE.encode(), mtime=0),
    "Parquet": parquet(RECORDS),
    "workbook": workbook(Run=[HEADER, *ROWS]),
    "Inspect zstd": fixture("inspect-scorers.eval"),
    "Inspect deflate": fixture("inspect-old.eval"),
    "JUnit": fixture("pytest-outcomes.xml").strip(),
    **{f"{name} JSON": as_json(document) for name, document in DOCUMENTS.items()},
}
FILES = WITH_AN_END | {
    "CSV": BASE.replace("faq2", '"faq,2"').encode(),
    "JSON Lines": as_bytes(RECORDS),
    "promptfoo CSV": fixture("promptfoo-multi.csv"),
    "Ragas CSV": fixture("ragas-nan.csv"),
}


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        patch = chance.choice([*ODD_BYTES, *(chance.randbytes(1) for _ in range(8))])
        data = data[:at] + patch + data[at + chance.choice([0, len(patch), len(patch), 5]) :]
    return data


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def assert_decided(content):
    """Against a baseline of other questions, nothing may pass."""
    assert check("id,ok\nelsewhere,1\n", content).verdict in ("undecided", "block")


@pytest.mark.parametrize("name", FILES)
def test_damaged_bytes(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        assert_decided(mutated(FILES[name], chance))


def test_damaged_workbook_parts():
    chance = random.Random(0)
    parts = workbook_parts(Run=[HEADER, *ROWS])
    for _ in range(ROUNDS * 3):
        name = chance.choice([*parts, *["xl/worksheets/Run.xml"] * 4])
        assert_decided(archive(parts | {name: mutated(parts[name].encode(), chance)}))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_odd_values_anywhere_in_a_document(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        document = json.loads(as_json(DOCUMENTS[name]))
        for holder, key in chance.sample(list(places(document)), 3):
            holder[key] = chance.choice(ODD_VALUES)
        assert_decided(as_json(document))


@pytest.mark.parametrize("name", WITH_AN_END)
def test_a_cut_off_file_is_no_run(name):
    data = WITH_AN_END[name]
    for end in [*random.Random(name).sample(range(len(data)), 40), len(data) - 1]:
        with suppress(UnreadableError):
            assert len(read_table(data[:end]).data) == 0


@pytest.mark.parametrize("name", ["gzip", "workbook", "Inspect zstd", "Inspect deflate"])
def test_a_flipped_bit_in_a_packed_file_changes_no_result(name):
    data, chance = FILES[name], random.Random(name)
    whole = read_table(data).data
    for _ in range(ROUNDS):
        at = chance.randrange(4, len(data))
        with suppress(UnreadableError):
            table = read_table(data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :])
            assert table.unfinished or table.data.equals(whole)


@settings(max_examples=ROUNDS * 3)
@given(st.sampled_from([b"", b"PAR1", b"PK\3\4", b"\x1f\x8b", b"[{", b'{"', b"<testsuite", b"id,ok\n"]), st.binary())
def test_any_bytes(start, rest):
    assert_decided(start + rest)


@given(st.lists(st.text('ab,;|"\t\n\r 是', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_csv_cells_come_back_as_written(answers, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "answer"], *enumerate(answers)])
    assert read_table(text.getvalue().encode("utf-8-sig")).data["answer"].to_pylist() == answers


@given(st.lists(st.fixed_dictionaries({"id": st.sampled_from(ODD_VALUES[:7] + ODD_VALUES[8:11])}), min_size=2))
def test_json_and_json_lines_agree(rows):
    lines, array = (as_strings(read_table(form).data["id"]) for form in (as_bytes(rows), as_json(rows)))
    assert lines.to_pylist() == array.to_pylist()
