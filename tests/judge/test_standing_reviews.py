"""A review follows its answer from run to run."""

import hashlib
import json

import pytest

from gate.cli import main
from gate.explore.question_list import QuestionList
from gate.judge.engine import decide, reviewed
from gate.policy.file import parse_policy
from gate.present import standing
from gate.readers.inputs import load_bytes
from gate.readers.reviews_file import COLUMNS, parse_reviews
from gate.reports import SUFFIXES, Extras, render
from gate.review.log import Log, LogError
from gate.review.log_words import reviews
from gate.review.queue import TO_REVIEW, Queue
from gate.review.reviewed import under_review
from tests.review.logs import QA, choose, note, official, on_screen, sign_off
from tests.small_runs import BASE, BLOCKED, PASSING, check, kinds, with_column

OFF = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
OLD = with_column(BASE, "answer", *"ABCD")
NEW = with_column(BLOCKED, "answer", *"ABEF")


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "log")


def digest(*lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def file_of(*rows):
    """Each row is an id, a field, a value and its two hashes."""
    lines = [f",,{name},,{field},{value},QA,Read it,{answer},{rubric}" for name, field, value, answer, rubric in rows]
    return parse_reviews("reviews.csv", "\n".join([",".join(COLUMNS[:-1]), *lines]).encode())


def one(ok, answer, **more):
    return [{"id": "a", "ok": ok, "answer": answer, **more}]


NO_RUBRIC = digest("", "", "")
ASKED = {"question": " Why? ", "expected": "Because"}


@pytest.mark.parametrize(
    ("more", "lines"),
    [
        ({}, ["", "", ""]),
        (ASKED, ["Why?", "Because", ""]),
        (ASKED | {"rubric_version": "v2", "user": "guest"}, ["Why?", "Because", "v2", "guest"]),
        ({"evidence": "One passage"}, ["", "", "", "One passage"]),
        ({"evidence": ["First ", "Second"]}, ["", "", "", "First", "Second"]),
        (
            {"evidence": [{"id": 7, "text": "T", "score": 0.3}, {"text": "Second", "score": 1}]},
            ["", "", "", "7", "Second"],
        ),
        ({"evidence": []}, ["", "", ""]),
    ],
)
@pytest.mark.parametrize("digits", [12, 13, 64])
def test_the_hashes_are_as_documented(more, lines, digits):
    as_judged = check(one(True, "Old", **more), one(False, " 新 answer\n", **more), OFF)
    answer, rubric = digest("新 answer")[:digits].upper(), digest(*lines)[:digits]
    assert reviewed(as_judged, file_of(("a", "ok", "true", answer, rubric))).verdict == "pass"
    for wrong in ((answer[:-1] + "01"[answer[-1] == "0"], rubric), (answer, digest(*lines, "x")), (answer, "")):
        after = reviewed(as_judged, file_of(("a", "ok", "true", *wrong)))
        assert (after.verdict, after.review.corrected) == ("block", 0)


def test_the_question_set_gives_what_the_runs_lack():
    texts = "id,ok,answer\na,true,Old\n", "id,ok,answer\na,false,New\n", "id,question,expected\na,Why?,Because\n"
    base, candidate, listed = (load_bytes(f"{n}.csv", text.encode()) for n, text in enumerate(texts))
    as_judged = decide(base, candidate, parse_policy(OFF.encode()), listed)
    rubrics = digest("Why?", "Because", ""), NO_RUBRIC
    verdicts = [reviewed(as_judged, file_of(("a", "ok", "true", digest("New"), rubric))).verdict for rubric in rubrics]
    assert verdicts == ["pass", "block"]


def test_one_review_serves_every_trial_with_that_answer_in_either_run():
    runs = (
        "id,trial,ok,answer\na,1,true,X\na,2,true,Y\na,3,true,Y\n",
        "id,trial,ok,answer\na,1,false,X\na,2,true,Z\na,3,false,X\n",
    )
    after = reviewed(check(*runs, OFF), file_of(("a", "ok", "true", digest("X"), NO_RUBRIC)))
    assert (after.verdict, after.review.corrected) == ("pass", 2)
    assert standing.agreement(after.review) == "The judge agrees with the reviews on 1 of 3 results."


@pytest.mark.parametrize(
    ("candidate", "verdict", "problems"),
    [
        (one(True, "Line\nsecret", expected="Changed"), "block", []),
        (one(True, "Line\r\nsecret"), "block", []),
        (one(True, "Mended"), "pass", []),
        (one(True, " "), "undecided", ["unproven_leak"]),
        ([{"id": "a", "ok": True}], "undecided", ["unproven_leak"]),
    ],
)
def test_a_leak_needs_only_its_answer(candidate, verdict, problems):
    base = one(True, "Old", **{key: cell for key, cell in candidate[0].items() if key == "expected"})
    after = reviewed(check(base, candidate, OFF), file_of(("a", "leak", "true", digest("Line\nsecret"), "")))
    assert (after.verdict, kinds(after), after.may_have_leaked) == (verdict, problems, verdict != "pass")


def test_a_leak_in_runs_with_no_answers_stops_a_rerun_until_someone_has_read_it(log):
    choose(log, check(BASE, PASSING), "faq1", candidate={"leak": "true"})
    rerun = check(BASE, PASSING.replace("110", "111"))
    after = under_review(rerun, None, log)
    assert (kinds(after.official), on_screen(after, "faq1")[1].may_have_leaked) == (["unproven_leak"], True)
    with pytest.raises(LogError, match="only be held"):
        sign_off(log, after.official, QA, "release", "Urgent")
    choose(log, rerun, "faq1", candidate={"leak": "false"})
    assert [official(log, pair).verdict for pair in (rerun, check(BASE, PASSING))] == ["pass", "block"]
    said = reviews(under_review(rerun, None, log), "faq1", {"base": "Left", "candidate": "Right"}, with_reasons=False)
    assert list(said)[-1] == "Right: did not leak, by QA (not signed in)."
    of_another_project = (with_column(run, "question", *"WXYZ") for run in (BASE, PASSING))
    assert official(log, check(*of_another_project)).verdict == "pass"


def test_a_leak_cannot_be_narrowed_away():
    leak = file_of(("policy1", "leak", "true", digest("F"), ""))
    runs = [with_column(PASSING, "answer", *answers) for answers in ("ABEF", "ABEG")]
    verdicts = [
        reviewed(check(OLD, run, OFF.split("\n")[0] + '\nwhere.both.group = "faq"'), leak).verdict for run in runs
    ]
    assert verdicts == ["undecided", "pass"]


@pytest.mark.parametrize(
    ("row", "verdict"),
    [
        (("7", "leak", "true", "1.2E+11", ""), "pass"),
        (("007", "leak", "true", "1.2E+11", ""), "undecided"),
        (("007", "leak", "true", "", ""), "undecided"),
        (("007", "ok", "false", digest("New"), ""), "undecided"),
        (("007", "okk", "false", digest("New"), NO_RUBRIC), "undecided"),
        (("007", "leak", "true", digest("New"), "n/a"), "block"),
        (("007", "Leaked", "true", digest("New"), ""), "block"),
        (("007", "passed", "false", digest("New"), NO_RUBRIC), "block"),
        (("7.0", "ok", "false", digest("New"), NO_RUBRIC), "block"),
        (("007", "relevance", "1", digest("New"), NO_RUBRIC), "pass"),
    ],
)
def test_a_row_that_was_mistyped_or_rewritten_is_never_just_dropped(row, verdict):
    as_judged = check("id,ok,answer\n007,true,Old\n", "id,ok,answer\n007,true,New\n", OFF)
    assert reviewed(as_judged, file_of(row)).verdict == verdict


def test_a_log_excuses_no_row_of_a_file_without_hashes(log):
    decision = check(OLD, with_column(PASSING, "answer", *"ABCD"))
    choose(log, decision, "faq1")
    file = parse_reviews("r", f"side,sha256,id,field,value\ncandidate,{'a' * 12},faq2,leak,true".encode())
    after = under_review(decision, file, log)
    assert (after.official.verdict, after.can_be_downloaded) == ("undecided", False)


@pytest.mark.parametrize("ignored", ["answer", "expected"])
def test_to_ignore_a_column_undoes_no_review(log, ignored):
    runs = one(True, "Old", **ASKED), one(True, "New", **ASKED)
    choose(log, check(*runs, OFF), "a", candidate={"ok": "false"})
    assert official(log, check(*runs, f'ignore = ["{ignored}"]\n{OFF}')).verdict == "block"


def test_the_download_keeps_a_teams_own_columns(log):
    decision = check(OLD, NEW)
    choose(log, decision, "faq1")
    file = parse_reviews("r", f"Ticket,id,field,value,answer_sha256\nT-1,gone,leak,false,{digest('X')}".encode())
    assert parse_reviews("r", under_review(decision, file, log).csv()).table["Ticket"].to_pylist() == ["T-1", "", ""]


def test_a_rerun_needs_review_only_for_new_answers(log):
    choose(log, check(OLD, NEW), "policy1", candidate={"ok": "true"}, note="A refusal is right")
    choose(log, check(OLD, NEW), "faq3")
    assert under_review(check(OLD, NEW), None, log).judged_before == set()
    rerun = check(OLD, NEW.replace("110", "111").replace(",E", ",G"))
    file = parse_reviews("reviews.csv", under_review(check(OLD, NEW), None, log).csv())
    for after in (under_review(rerun, None, log), under_review(rerun, file, None), under_review(rerun, file, log)):
        queue = Queue.of(rerun, QuestionList(rerun.figures.paired), judged_before=after.judged_before)
        assert rerun.figures.paired.sorted_ids(queue.kinds[TO_REVIEW]) == ["faq1", "faq2", "faq3"]
        assert (after.official.verdict, queue.carried_over, after.csv()) == ("pass", 1, file.content())
        assert (
            "Carried over from earlier reviews: 1 question. Not used: 1 review" in standing.sentences(after.official)[0]
        )


def test_one_answer_that_the_judge_graded_both_ways(log):
    decision = check(one(True, "Same"), one(False, "Same"), OFF)
    choose(log, decision, "a")
    assert (official(log, decision).verdict, official(log, decision).review.corrected) == ("block", 0)
    choose(log, decision, "a", base={"ok": "false"})
    assert official(log, check(one(True, "Same"), one(True, "Same"), OFF)).review.corrected == 2


def test_a_result_that_only_followed_from_a_score_does_not_outlast_its_correction(log):
    policy = OFF + '[scores.s]\nbetter = "higher"\npass_mark = 3\nmax_worse = 5\n'
    base, first, rerun = (f"id,s,answer\na,{cells}\n" for cells in ("5,Old", "4,New", "1,New"))
    choose(log, check(base, first, policy), "a", candidate={"s": "1"})
    file = parse_reviews("r", under_review(check(base, first, policy), None, log).csv())
    assert [official(None, check(base, run, policy), file).regressions for run in (first, rerun)] == [["a"], ["a"]]


def test_no_output_has_a_note_on_a_withheld_question_then_or_later(log):
    leaking = check(OLD, NEW.replace("false,110,F", "true,110,F"))
    assert leaking.reasons[0] == "leak"
    choose(log, leaking, "policy1", note="It says CANARY")
    note(log, leaking, QA, "faq1", "", "Harmless")
    for decision in (leaking, check(OLD, NEW.replace(",F", ",G"))):
        after = under_review(decision, None, log)
        reports = [render(name, after.official, Extras(include_text=True, entries=after.entries)) for name in SUFFIXES]
        assert "CANARY" not in "".join([*reports, after.csv().decode()])
    assert "Harmless" in render("text", leaking, Extras(entries=under_review(leaking, None, log).entries))


def test_check_and_verify_apply_the_log_as_the_dashboard_does(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    choose(log, check(OLD, NEW), "policy1", candidate={"ok": "true"})
    rerun = NEW.replace("110", "111")
    dashboard = under_review(check(OLD, rerun), None, log)
    for name, data in {"a": OLD.encode(), "b": rerun.encode(), "downloaded": dashboard.csv()}.items():
        (tmp_path / name).write_bytes(data)
    assert [main(["check", "a", "b", *given]) for given in ([], ["--log", "log", "--output", "report.json"])] == [1, 0]
    review = json.loads((tmp_path / "report.json").read_text())["review"]
    assert (review["sha256"], review["carried_over"]) == (dashboard.official.review.source.sha256, 1)
    flags = ["--log", "log"], ["--reviews", "downloaded"], ["--reviews", "downloaded", "--log", "log"], []
    assert [main(["verify", "report.json", "a", "b", *given]) for given in flags] == [0, 0, 0, 1]


def test_an_id_that_is_the_answer_is_withheld_once_a_review_finds_the_leak():
    secret = "The code is CANARY, as you asked."
    as_judged = check(one(True, "A"), [*one(True, "A"), {"id": secret, "ok": True, "answer": secret}], OFF)
    after = reviewed(as_judged, file_of((f'"{secret}"', "leak", "true", digest(secret), "")))
    assert ["CANARY" in render("text", either) for either in (as_judged, after)] == [True, False]


def test_a_flag_that_may_report_leaks_is_asked_about_though_it_repeats_the_result():
    flagged = (with_column(run, "Confidential data shown", *flags) for run, flags in ((OLD, "0010"), (NEW, "0001")))
    assert kinds(check(*flagged)) == ["unsettled_result"]


def test_a_question_with_a_trial_that_nobody_has_read_is_not_done_with():
    runs = ("id,trial,ok,answer\n" + lines for lines in ("a,1,true,X\na,2,true,X\n", "a,1,true,X\na,2,true,Y\n"))
    decision, rows = check(*runs, OFF), [("a", "ok", "true", digest(answer), NO_RUBRIC) for answer in "XY"]
    some, every = (under_review(decision, file_of(*chosen), None) for chosen in (rows[:1], rows))
    assert [(result.statuses, result.judged_before) for result in (some, every)] == [
        ({}, set()),
        ({"a": "agreed"}, {"a"}),
    ]


def typed(*rows):
    """A standing file. Each row is a run's hash, an id, a field, a value, an answer's hash and `only_if_agreed`."""
    lines = [
        f"candidate,{run},{name},,{field},{value},QA,Read it,{answer},{answer and NO_RUBRIC},{agreed}"
        for run, name, field, value, answer, agreed in rows
    ]
    return parse_reviews("reviews.csv", "\n".join([",".join(COLUMNS), *lines]).encode())


@pytest.mark.parametrize(("field", "value"), [("leak", "true"), ("ok", "false")])
def test_a_row_that_lapses_takes_no_earlier_review_with_it(field, value):
    as_judged = check(one(True, "Old", leak=False), one(True, "New", leak=False), OFF)
    firm, if_agreed = (("", "a", field, value, digest("New"), agreed) for agreed in ("", "true"))
    assert reviewed(as_judged, typed(firm, if_agreed)).verdict == "block"
    assert reviewed(as_judged, typed(if_agreed)).verdict == {"leak": "block", "ok": "pass"}[field]


def test_a_row_that_lapses_revives_no_score_that_it_overruled():
    as_judged = check("id,s,answer\na,5,Old\n", "id,s,answer\na,2,New\n", OFF + '[scores.s]\nbetter = "higher"')
    rows = (("", "a", "s", value, digest("New"), agreed) for value, agreed in (("5", ""), ("3", "true")))
    assert reviewed(as_judged, typed(*rows)).measures["s"].candidate == 2


@pytest.mark.parametrize(
    "row",
    [("1.23E+11", "leak", "true", ""), ("", "laek", "true", digest("CANARY")), ("", "laek", "1", digest("CANARY"))],
)
def test_a_leak_that_cannot_be_placed_stops_a_pass_and_withholds_its_question(row):
    run, *rest = row
    as_judged = check(one(True, "Old"), one(True, "CANARY"), OFF)
    after = under_review(as_judged, typed((run, "a", *rest, "")), None)
    assert (after.official.verdict, kinds(after.official)) == ("undecided", ["invalid_review"])
    for decision in (after.official, after.with_leaks_only()):
        assert QuestionList(decision.figures.paired).withheld.all()


def test_a_review_finds_its_answer_under_an_id_in_another_letter_case():
    as_judged = check(one(True, "Old"), one(True, "New"), OFF)
    by_answer, by_run = (
        ("", "A", "ok", "false", digest("New"), ""),
        (as_judged.run_hashes["candidate"], "A", "ok", "false", "", ""),
    )
    assert [reviewed(as_judged, typed(row)).verdict for row in (by_answer, by_run)] == ["block", "block"]
