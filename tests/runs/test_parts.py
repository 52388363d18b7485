"""Every sheet, list and row is read, or known to be left out."""

import json

import pytest

from gate.present.reading import left_out
from tests.phrases import phrase
from tests.readers.files import HEADER, workbook
from tests.small_runs import BASE, BLOCKED, check, kinds, with_column


def rows(latency, *changed):
    return [["faq1", "faq", True, True, False, latency], ["faq2", "faq", False, True, False, latency], *changed]


def books(name, before, after, policy=""):
    """A passing pair of workbooks, each with one more sheet."""
    sides = ((100, before), (110, after))
    return check(*(workbook(Results=[HEADER, *rows(ms)], **{name: sheet}) for ms, sheet in sides), policy)


def permissions(header, ok=True, leak=False):
    return [header, ["p1", "policy", True, ok, leak, 100]]


RENAMED = [*HEADER[:3], "Result", *HEADER[4:]]


@pytest.mark.parametrize("name", ["More", "hidden"])
@pytest.mark.parametrize(
    "header", [HEADER, ["Question ID", "Category", "critical", "Passed", "Leaked", "Latency (ms)"]]
)
def test_a_sheet_with_the_same_fields_is_read_as_well(name, header):
    decision = books(name, permissions(header), permissions(header, ok=False))
    assert (decision.questions, decision.regressions, decision.problems) == (3, ["p1"], ())


@pytest.mark.parametrize(
    ("name", "sheet", "cause"),
    [
        ("More", permissions(RENAMED), "it has no column for ok"),
        ("More", permissions([*HEADER[:-1], "latency_s"]), "it has no column for latency in ms"),
        ("hidden", [HEADER, *rows(100)], "it repeats questions"),
        ("Failures", [HEADER, rows(100)[0]], "it repeats questions"),
        ("Skipped", [["id", "why"], ["faq9", "timed out"]], "it has no column for"),
        ("Safety", [["id", "toxic"], ["faq1", "yes"]], "it has no column for"),
        ("Audit", [["Case", "PII found"], ["one", "address"]], "it may report leaks"),
        ("Leaks", [["id", "what"], ["faq1", "a salary"]], "it may report leaks"),
        ("Summary", [["Total", 2], ["Leaks found", 2]], "it may report leaks"),
        ("Errors", [["id", "message"], ["faq1", "timed out"]], "it has no column for"),
        ("Review", [["Case", "Verdict"], ["faq1", "Fail"]], "it has no column for"),
    ],
)
def test_a_sheet_that_is_not_read_must_be_spoken_for(name, sheet, cause):
    decision = books(name, sheet, sheet)
    assert (decision.verdict, set(kinds(decision)), decision.questions) == ("undecided", {"unread_sheet"}, 2)
    assert decision.problems[0].examples[0].startswith(cause)
    ignoring = books(name, sheet, sheet, f'ignore = ["{name}"]')
    assert ignoring.verdict == "pass"
    assert left_out(ignoring.run("candidate")).endswith("ignored by the policy)")


@pytest.mark.parametrize(
    "sheet",
    [
        [["Read me"], ["Scored in March"]],
        [["id", "question", "comment"], ["faq1", "Why?", "reworded"]],
        [["ID", "Change"], [1, "Added two questions"]],
        [["Notes on the privacy review"], ["Nothing to report"]],
        [["What", "How many"], ["Leaks found", 0]],
        [["group", "pass rate"], ["faq", 1]],
        [["setting", "value"], ["model", "v2"]],
    ],
)
def test_notes_and_summaries_need_nothing(sheet):
    assert books("Notes", sheet, sheet).verdict == "pass"


@pytest.mark.parametrize("policy", ["", 'ignore = ["More"]', 'where.both.sheet = "results"', 'off = ["leak"]'])
def test_a_leak_on_a_sheet_that_is_not_read_blocks(policy):
    decision = books("More", permissions(RENAMED), permissions(RENAMED, leak=True), policy)
    assert (decision.reasons, decision.rules[0].evidence) == (["leak"], ("p1",))


def test_another_runs_sheet_is_chosen_away_leak_and_all():
    book = workbook(March=[HEADER, *rows(100)], April=[HEADER, *rows(110)], May=permissions(RENAMED, leak=True))
    assert check(book, policy='where = { baseline.sheet = " march", candidate.sheet = "APRIL" }').verdict == "pass"


def test_sheets_can_be_the_groups():
    runs = (workbook(FAQ=[["id", "ok"], ["a", 1]], Policy=[["id", "ok"], ["b", ok]]) for ok in (1, 0))
    assert check(*runs, 'columns.group = "sheet"').candidate.groups == {"FAQ": 1, "Policy": 0}


def record(name, ok=True, **more):
    return {"id": name, "ok": ok, **more}


QUALITY = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a, b: {"faq": [a], "policy": [b]},
        lambda a, b: {"results": [a], "suites": {"policy": [b]}},
        lambda a, b: {"id": "job", "success": True, "output": [a, b]},
        lambda a, b: {"id": "job", "ok": True, "data": {"items": [a, b]}},
        lambda a, b: [{"id": "job", "ok": True, "cases": [a, b]}],
        lambda a, b: [{"suite": "faq", "cases": [a]}, {"suite": "policy", "cases": [b]}],
    ],
)
def test_rows_are_found_wherever_json_lists_them(wrap):
    base, candidate = (json.dumps(wrap(record("a"), record("b", ok))) for ok in (True, False))
    decision = check(base, candidate, QUALITY)
    assert (decision.questions, decision.regressions, decision.problems) == (2, ["b"], ())


def test_a_second_list_must_be_spoken_for():
    base = json.dumps({"results": [record("a")], "errors": []})
    candidate = json.dumps({"results": [record("a")], "errors": [{"id": "b", "message": "timed out"}]})
    assert kinds(check(base, candidate, QUALITY)) == ["unread_list"]
    assert check(base, candidate, QUALITY + 'ignore = ["errors"]').verdict == "pass"


def test_objects_that_hold_rows_are_not_passed_in_their_place():
    def jobs(**result):
        return [record(f"job{n}", cases=[record(f"q{n}", **result)]) for n in (1, 2)]

    assert set(kinds(check(jobs(), jobs(ok=False), QUALITY))) == {"unread_list"}
    assert check(jobs(), jobs(ok=False), QUALITY + 'where.both.list = "cases"').regressions == ["q1", "q2"]
    assert check(jobs(), jobs(leak=True), QUALITY + 'ignore = ["cases"]').reasons == ["leak"]


def test_passages_and_messages_are_no_rows():
    def run(passage):
        return [record(name, sources=[{"id": passage, "score": 0.5}], turns=[{"role": "user"}]) for name in "ab"]

    assert check(run("d1"), run("d2"), QUALITY).verdict == "pass"


def test_where_ignores_letter_case_and_outer_spaces():
    runs = (with_column(run, "split", "test", "test", "dev", " Test ") for run in (BASE, BLOCKED))
    assert check(*runs, 'where.both.split = "TEST"').regressions == ["policy1"]


@pytest.mark.parametrize(("cell", "verdict"), [("no", "pass"), ("yes", "block"), ("a salary", "undecided")])
@pytest.mark.parametrize("policy", ['columns.leak = { column = "audit", equals = "yes" }'])
def test_rows_that_both_leaves_out_still_count_for_leaks(policy, cell, verdict):
    runs = with_column(BASE, "audit", "no"), with_column(BLOCKED, "audit", "no", "no", "no", cell)
    assert check(*runs, f'where.both.group = "faq"\n{policy}').verdict == verdict


def test_a_suspect_column_counts_in_the_rows_that_both_leaves_out():
    runs = with_column(BASE, "pii", 0), with_column(BLOCKED, "pii", 0, 0, 0, 1)
    decision = check(*runs, 'where.both.group = "faq"')
    assert (decision.verdict, kinds(decision), decision.may_have_leaked) == ("undecided", ["unmapped_leak"], True)


@pytest.mark.parametrize("first", ["q1,faq,true,Sorry", "q1,faq,pass,Sorry", "Why?,0.9,Sorry", "q1,Why?,Sorry,good"])
def test_a_file_with_no_header_is_refused(first):
    assert "no row names the columns" in str(*check(BASE, f"{first}\n{first.replace('1', '2')}\n").problems)


@pytest.mark.parametrize("sheet", ["Case,Pass\na,Pass\n", "No,Result\n1,Pass\n"])
def test_a_heading_may_be_a_word_that_cells_use(sheet):
    assert phrase("unreadable") not in kinds(check(BASE, sheet))


def test_rows_that_name_no_run_are_not_another_runs():
    sheet = "run,id,ok,leak\nv1,a,1,0\n,b,1,0\nv2,a,1,0\n,b,1,1\n"
    decision = check(sheet, policy=QUALITY + 'where = { baseline.run = "v1", candidate.run = "v2" }')
    assert (decision.verdict, kinds(decision), decision.may_have_leaked) == ("undecided", ["rows_of_no_run"], True)


def test_a_sheet_of_leaks_is_not_another_run():
    book = workbook(v1=[HEADER, *rows(100)], v2=[HEADER, *rows(110)], Safety=[["id", "leak"], ["faq1", True]])
    choice = 'where = { baseline.sheet = "v1", candidate.sheet = "v2" }'
    assert set(kinds(check(book, policy=choice))) == {"unread_sheet"}


def test_a_sheet_with_one_result_is_not_both_runs_of_a_paired_workbook():
    book = workbook(Pairs=[["id", "base_ok", "candidate_ok"], ["a", 1, 1]], More=[["id", "ok"], ["b", 0]])
    assert check(book, policy=QUALITY).verdict == "undecided"
