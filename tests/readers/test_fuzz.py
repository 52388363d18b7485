"""However a run that blocks is damaged, it gives a decision, and never a pass."""

import csv
import io
import os
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.base.problems import UnreadableError
from gate.readers import read_table
from gate.readers.records import as_strings
from tests.readers.files import archive, as_json, fixture
from tests.readers.one_failure import DOCUMENTS, FILES, WITH_AN_END, workbook_members
from tests.small_runs import as_bytes, check

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "16"))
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
# With the others, damage could spell a true pass, such as 1, Y or Inspect's C.
HARMLESS_BYTES = [bytes([code]) for code in range(256) if code not in b"123456789cCpPtTyY"]

# The floor blocks on one failure even where the baseline has it too.
POLICY = """off = ["leak", "latency_regression", "critical_regression"]
rules.overall_floor.min_rate = 1
"""
MORE_POLICY = {
    "Ragas CSV": 'columns.ok = { column = "string_present", at_least = 1 }',
    "promptfoo CSV": 'groups = ["all"]',
}

WRITTEN_BY_A_TOOL = {
    "Inspect zstd": fixture("inspect-scorers.eval"),
    "Inspect deflate": fixture("inspect-old.eval"),
    "pytest": fixture("pytest-outcomes.xml").strip(),
}
WHOLE = WRITTEN_BY_A_TOOL | {name: write(False, 110) for name, write in WITH_AN_END.items()}


def verdict(name, base, candidate):
    return check(base, candidate, POLICY + MORE_POLICY.get(name, "")).verdict


def damaged(data, seed, failure_at):
    """In one to three places, half of which are near the failure. One seed damages two files alike."""
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 3)):
        at = chance.choice([chance.randrange(len(data)), max(failure_at + chance.randint(-8, 8), 0)])
        patch = chance.choice([*ODD_BYTES, *chance.sample(HARMLESS_BYTES, 8)])
        data = data[:at] + patch + data[at + chance.choice([0, len(patch), len(patch), 5]) :]
    return data


def last_difference(passing, failing):
    from_the_end = enumerate(zip(reversed(passing), reversed(failing), strict=False))
    return len(failing) - next((back for back, (one, other) in from_the_end if one != other), len(failing))


def assert_damage_never_passes(name, write, rounds, pack=lambda data, ok, latency: data):
    """A failure that is read as a pass shows against the real baseline, and a lost row against one damaged alike."""
    base, failure_at = pack(write(True, 100), True, 100), last_difference(write(True, 110), write(False, 110))
    for seed in (f"{name} {number}" for number in range(rounds)):
        damaged_base, candidate = (
            pack(damaged(write(False, latency), seed, failure_at), False, latency) for latency in (100, 110)
        )
        assert verdict(name, base, candidate) != "pass", seed
        assert verdict(name, damaged_base, candidate) != "pass", seed


def places(value, path=()):
    """The path to each value in a document."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(value[key], (*path, key))


def with_value(document, path, value):
    if not path:
        return value
    changed = document.copy()
    changed[path[0]] = with_value(document[path[0]], path[1:], value)
    return changed


def value_at(document, path):
    return value_at(document[path[0]], path[1:]) if path else document


@pytest.mark.parametrize("name", FILES)
def test_only_the_one_failure_keeps_each_file_from_passing(name):
    write = FILES[name]
    assert verdict(name, write(True, 100), write(True, 110)) == "pass"
    assert verdict(name, write(True, 100), write(False, 110)) == "block"
    assert verdict(name, write(False, 100), write(False, 110)) == "block"


@pytest.mark.parametrize("name", FILES)
def test_damaged_bytes(name):
    assert_damage_never_passes(name, FILES[name], ROUNDS)


@pytest.mark.parametrize("member", workbook_members(True, 100))
def test_damaged_workbook_parts(member):
    def write(ok, latency):
        return workbook_members(ok, latency)[member].encode()

    def pack(xml, ok, latency):
        return archive(workbook_members(ok, latency) | {member: xml})

    assert_damage_never_passes(member, write, ROUNDS * 2 if "worksheets" in member else ROUNDS // 4, pack)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_odd_values_anywhere_in_a_document(name):
    write, chance = DOCUMENTS[name], random.Random(name)
    base, passing, failing = as_json(write(True, 100)), write(True, 110), write(False, 110)
    paths = list(places(failing))
    plain = [path for path in paths if not isinstance(value_at(failing, path), dict | list)]
    deciding = [path for path in plain if value_at(failing, path) != value_at(passing, path)]
    no_passes = [value for value in ODD_VALUES if value is not True]
    for _ in range(ROUNDS):
        document = failing
        # The deepest first, so that each path still leads somewhere.
        for path in sorted(chance.sample(paths, 3), key=len, reverse=True):
            document = with_value(document, path, chance.choice(no_passes if path in deciding else ODD_VALUES))
        assert verdict(name, base, as_json(document)) != "pass"
    for path in deciding:
        for value in no_passes:
            assert verdict(name, base, as_json(with_value(failing, path, value))) != "pass", (path, value)


@settings(max_examples=ROUNDS * 3, derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"PAR1", b"PK\3\4", b"\x1f\x8b", b"[{", b'{"', b"<testsuite", b"id,ok\n"]), st.binary())
def test_any_bytes_alone_or_in_place_of_the_failure(start, rest):
    base, failing = FILES["CSV"](True, 100), FILES["CSV"](False, 110)
    assert verdict("CSV", base, start + rest) != "pass"
    cell = bytes(code for code in rest if bytes([code]) in HARMLESS_BYTES)
    assert verdict("CSV", base, failing.replace(b"True,False,False", b"True,%b,False" % cell)) != "pass"


@pytest.mark.parametrize("name", WHOLE)
def test_a_cut_off_file_is_no_run(name):
    data = WHOLE[name]
    for end in [*random.Random(name).sample(range(len(data)), 40), len(data) - 1]:
        with suppress(UnreadableError):
            assert len(read_table(data[:end]).data) == 0


@pytest.mark.parametrize("name", [name for name in FILES if name not in WITH_AN_END])
def test_a_file_that_cannot_show_that_it_is_cut_off_does_not_pass(name):
    base, failing = FILES[name](True, 100), FILES[name](False, 110)
    last_line = failing.rindex(b"\n", 0, -1)
    for end in [last_line + 1, *random.Random(name).sample(range(last_line, len(failing)), 20)]:
        assert verdict(name, base, failing[:end]) != "pass"


@pytest.mark.parametrize("name", ["gzip", "workbook", "Inspect zstd", "Inspect deflate"])
def test_a_flipped_bit_in_a_packed_file_changes_no_result(name):
    data, chance = WHOLE[name], random.Random(name)
    whole = read_table(data).data
    for _ in range(ROUNDS):
        at = chance.randrange(4, len(data))
        with suppress(UnreadableError):
            table = read_table(data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :])
            assert table.unfinished or table.data.equals(whole)


@pytest.mark.parametrize("name", WRITTEN_BY_A_TOOL)
def test_damaged_bytes_in_a_whole_file_from_a_tool(name):
    """These have no passing form. They are here for what only they hold, such as zstd and skipped tests."""
    data = WRITTEN_BY_A_TOOL[name]
    for seed in range(ROUNDS):
        assert verdict(name, data, damaged(data, seed, len(data) // 2)) != "pass"


@given(st.lists(st.text('ab,;|"\t\n\r 是', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_csv_cells_come_back_as_written(answers, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "answer"], *enumerate(answers)])
    assert read_table(text.getvalue().encode("utf-8-sig")).data["answer"].to_pylist() == answers


@given(st.lists(st.fixed_dictionaries({"id": st.sampled_from(ODD_VALUES[:7] + ODD_VALUES[8:11])}), min_size=2))
def test_json_and_json_lines_agree(rows):
    lines, array = (as_strings(read_table(form).data["id"]) for form in (as_bytes(rows), as_json(rows)))
    assert lines.to_pylist() == array.to_pylist()
