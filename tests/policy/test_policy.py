from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.base.numbers import number_text, parse_number
from gate.policy.file import load_policy, parse_policy, policy_from, to_toml
from gate.policy.model import Policy

FULL = """
name = "Help \\"centre\\" 帮助"
reason = "Two\\nlines"
groups = ["faq", "a.b c"]
min_per_group = 2
off = ["leak"]
unscored = "worst-case"
weights = { "a.b c" = "1/3" }
where = { baseline = { "provider.label" = "v1" }, candidate = { epoch = 2 } }
[rules]
critical_failure = {}
group_regression = { max_drop = 0.05, per_group = { faq = 0 } }
latency_regression = { percentile = 99.9, read_as = "binary" }
[columns]
id = { row_number = true }
ok = { column = "score", at_least = 0.7 }
critical = { column = "tags", one_of = ["p0", 1, true] }
latency = { column = "elapsed", unit = "s" }
"""


def parse(text):
    return parse_policy(text.encode())


def test_a_policy_survives_being_written_and_read():
    policy = parse(FULL)
    assert policy.problem is None
    assert policy.rules["latency_regression"]["percentile"] == Fraction(999, 10)
    assert parse(to_toml(policy)) == policy == policy_from(policy.to_document())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_by_notepad(encoding):
    assert parse_policy(FULL.replace("\n", "\r\n").encode(encoding)) == parse(FULL)


@pytest.mark.parametrize(
    "text",
    [
        "",
        '# note\nname = "x"\nreason = "y"',
        'rules.latency_regression = { max_ratio = "12/10", percentile = 95.0 }',
        "min_per_group = 1\noff = []\nweights = { faq = 1 }\n[rules.leak]",
    ],
)
def test_the_fingerprint_ignores_what_changes_nothing(text):
    assert parse(text).problem is None
    assert parse(text).fingerprint == Policy().fingerprint


def test_the_fingerprint_follows_every_change_of_meaning():
    texts = [
        "",
        'off = ["leak"]',
        'groups = ["a"]',
        "min_per_group = 2",
        'unscored = "worst-case"',
        "weights.a = 2",
        "rules.critical_failure = {}",
        "rules.latency_regression.max_ratio = 1.2000000000000000001",
        'columns.ok = { column = "s", equals = 1 }',
        'columns.ok = { column = "s", equals = "1" }',
        'where.both.model = "m"',
    ]
    assert len({parse(text).fingerprint for text in texts}) == len(texts)
    assert parse('groups = ["a", "B"]').fingerprint == parse('groups = ["b", "A"]').fingerprint


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("rules.latency_regression.max_ration = 1", "did you mean max_ratio"),
        ('[rules.macro_regression]\noff = ["leak"]', "above the first [heading]"),
        ("rules.latency_regression.max_ratio = nan", "max_ratio must be a number"),
        ("rules.latency_regression.max_ratio = true", "max_ratio must be a number"),
        ("rules.latency_regression.max_ratio = 0", "above zero"),
        ("rules.latency_regression.max_ratio = 1e999999", "exponent"),
        ("rules.latency_regression.max_ratio = 1e99999999999999999999999", "not valid TOML"),
        ('rules.latency_regression.max_ratio = "1/0"', "divide by zero"),
        ("rules.latency_regression.percentile = 0.95", "p95 is 95"),
        ("rules.macro_regression.max_drop = 5", "between 0 and 1"),
        ("min_per_group = " + "9" * 10_000, "not valid TOML"),
        ("rules.overall_floor = {}", "needs min_rate"),
        ("rules.leak = false", "must be a table"),
        ('off = ["leak"]\n[rules.leak]', "both configured and"),
        ('off = ["leaks"]', "did you mean leak"),
        ('groups = ["a", "A"]', "twice"),
        ("weights.a = -1", 'for "a" must be above zero'),
        ('columns.ok = { column = "s", at_least = "YOUR PASS MARK" }', "put your own value"),
        ('columns.ok = { column = "s", at_least = 1, at_most = 2 }', "only one of"),
        ('columns.latency = { column = "t", unit = "min" }', "must be one of"),
        ("columns.group = { row_number = true }", "does not take"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_an_invalid_policy_names_its_fault(text, mention):
    assert mention in str(parse(text).problem)


KEYS = st.sampled_from(
    ["rules", "columns", "off", "weights", "where", "both", "ok", "column", "one_of", "overall_floor", "min_rate"]
)
VALUES = st.recursive(
    st.booleans() | st.integers() | st.decimals() | KEYS | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_document_is_refused_or_survives_a_round_trip(document):
    policy = policy_from(document)
    assert policy.problem or parse(to_toml(policy)).fingerprint == policy.fingerprint


@given(st.fractions(min_value=-(10**9), max_value=10**9, max_denominator=10**6))
def test_numbers_are_written_without_rounding(value):
    assert parse_number(number_text(value)) == value


def test_an_empty_file_is_not_taken_for_the_defaults(tmp_path):
    (tmp_path / "policy.toml").touch()
    assert "empty" in str(load_policy(tmp_path / "policy.toml").problem)
