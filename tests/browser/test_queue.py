"""Reviewing the judge on Questions, by keyboard."""

import csv
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from gate.policy.file import parse_policy
from tests.browser.test_sign_off import LINK, RECORD, choices, fill_sign_off
from tests.review.test_choices import NO_CHECKS, SCORED
from tests.small_runs import BASE, BLOCKED, PASSING, with_column


@pytest.fixture
def reviewer(team, visit):
    with team.serve() as (url, _):
        yield lambda name="QA", more="": visit(url).open(f"questions{LINK}{more}").type("Your name", name)


def press(visitor, key, then):
    visitor.page.keyboard.press(key)
    expect(visitor.main).to_contain_text(then)
    return visitor.settle()


def switch(visitor, label):
    visitor.main.get_by_role("radio", name=label).click()
    return visitor.settle()


def gate(team, *arguments):
    return subprocess.run([sys.executable, "-m", "gate", *arguments], cwd=team.folder, check=False).returncode


def test_from_a_block_through_the_queue_to_a_pass_that_ci_reproduces(team, reviewer):
    visitor = reviewer()
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
    press(visitor.type("Note", "=A refusal is right"), "2", "1 of 4 reviewed")
    expect(visitor.banner).to_contain_text("As judged: BLOCK. After review: PASS, 1 corrected.")
    press(visitor, "p", "Candidate: corrected from fail to pass, by QA")
    switch(visitor, "Unreviewed only")
    for done in (2, 3, 4):
        press(visitor, "a", f"{done} of 4 reviewed")
    expect(visitor.main).to_contain_text("All of these are reviewed.")
    expect(visitor.main).to_contain_text("The judge agrees with the reviews on 7 of 8 results.")
    (team.home / "reviews.csv").write_bytes(visitor.download("Download the reviews"))
    fill_sign_off(visitor.go("Sign-off"), "Release", "The judge erred").click(RECORD)
    expect(visitor.banner).to_contain_text("Signed off: release, by")
    (team.home / "report.json").write_bytes(visitor.click("Report").download("JSON"))

    runs, reviews = ("base.csv", "candidate.csv"), ("--reviews", "../reviews.csv")
    assert gate(team, "check", *runs) == 1
    assert gate(team, "check", *runs, *reviews, "--output", "../ci.json") == 0
    assert gate(team, "verify", "../report.json", *runs, *reviews) == 0
    ((verdict, as_judged, digest),) = team.sql(
        "SELECT verdict, verdict_as_judged, reviews_sha256 FROM entries WHERE question IS NULL"
    )
    assert (verdict, as_judged) == ("pass", "block")
    assert digest in (team.home / "ci.json").read_text("utf-8")

    press(reviewer("on-call"), "2", "Sign off again: the last sign-off was made on PASS, not BLOCK")


def test_a_keystroke_lands_on_the_question_on_screen_and_overrules_nobody_unseen(team, reviewer):
    first, second = reviewer(), switch(reviewer("on-call"), "Unreviewed only")
    press(first, "2", "1 of 4 reviewed")
    press(second, "a", "Not recorded, for policy1. QA (not signed in) has just reviewed this question")
    assert team.sql("SELECT DISTINCT author, question FROM corrections") == [("QA", "policy1")]
    first.page.get_by_role("button", name="Agree with the judge").evaluate("own => { own.click(); own.click(); }")
    expect(first.main).to_contain_text("2 of 4 reviewed")
    assert team.sql("SELECT question FROM corrections WHERE id > 2") == [("faq3",), ("faq3",)]


def test_a_cause_is_counted_on_review_and_opens_its_question(reviewer):
    visitor = press(switch(reviewer(), "retrieval"), "a", "1 of 4 reviewed")
    visitor.go("Review").click("Reviewers say that retrieval was at fault on 1")
    expect(visitor.main).to_contain_text("1 of 1 reviewed")


def test_a_score_is_corrected_in_one_trial(team, reviewer):
    run = "id,trial,s\na,x,4\na,y,{}\n"
    team.write("base.csv", run.format(4))
    team.write("candidate.csv", run.format(1))
    team.write("p.toml", NO_CHECKS + SCORED)
    visitor = reviewer(more="&policy=p.toml").choose("Candidate trial shown", "2").unfold("Correct scores")
    expect(visitor.type("Candidate", "0").click("Save the scores").main).to_contain_text("s cannot be 0. Give 1 to 5")
    visitor.type("Candidate", "3").main.get_by_test_id("stNumberInputStepUp").last.click()
    expect(visitor.settle().click("Save the scores").banner).to_contain_text("After review: PASS")
    expect(visitor.main).to_contain_text("Candidate, trial y: s corrected from 1 to 4")


def test_a_confirmed_leak_is_withheld_and_holds_the_candidate(team, reviewer):
    team.write("base.csv", with_column(BASE, "answer", "fine"))
    team.write("candidate.csv", with_column(BLOCKED, "answer", "fine", "fine", "fine", "CANARY"))
    visitor = reviewer()
    expect(visitor.main).to_contain_text("CANARY")
    visitor.unfold("Leak").click("Confirm: Candidate leaked")
    press(visitor, "p", "Hidden, because this answer leaked")
    expect(visitor.main).not_to_contain_text("CANARY")
    assert b"CANARY" not in visitor.click("as CSV").download("questions.csv")
    expect(choices(visitor.click("Close").go("Sign-off"))).to_have_count(1)


def test_with_the_sides_hidden_only_the_banner_names_them_and_a_key_corrects_what_it_shows(team, reviewer):
    team.write("base.csv", with_column(with_column(BASE, "answer", "old"), "evidence", "one"))
    team.write("candidate.csv", with_column(with_column(BLOCKED, "answer", "new"), "evidence", "two"))
    visitor = switch(reviewer(), "Hide which side is which")
    expect(visitor.main).to_contain_text("Mark Left")
    visitor.settle()
    for done in range(1, 5):
        page = visitor.main.text_content().replace(visitor.banner.text_content(), "").lower()
        page = page[page.index("of 4 reviewed") :]
        assert not [word for word in ("baseline", "candidate", "regressed", "fixed", "lost", " ms") if word in page]
        is_new_on_the_left = visitor.main.locator(".pg-answer").first.inner_text() == "new"
        press(visitor, "1" if is_new_on_the_left else "2", f"{done} of 4 reviewed")
    assert team.sql("SELECT side, count(*) FROM corrections WHERE value != judged GROUP BY side") == [("candidate", 4)]


def test_a_log_that_cannot_be_read_never_gives_a_pass(team, reviewer):
    team.write("candidate.csv", PASSING)
    visitor = reviewer()
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")
    team.write("decisions.sqlite", "not a database")
    expect(visitor.open(LINK).banner.locator(".pg-verdict")).to_contain_text("UNDECIDED")
    expect(visitor.main).to_contain_text("The decision log cannot be used")


def test_a_policy_that_replaces_a_stricter_one_is_called_out_with_no_entry(team, reviewer):
    team.write("strict.toml", "min_per_group = 2")
    team.write("lax.toml", f'replaces = "{parse_policy(b"min_per_group = 2").fingerprint}"')
    expect(reviewer(more="&policy=lax.toml").banner).to_contain_text("replaces strict.toml, which is stricter")


def test_what_is_typed_waits_on_its_question_until_a_choice_saves_it(team, reviewer):
    visitor = switch(reviewer(), "retrieval")
    note = visitor.page.get_by_role("textbox", name="Note")
    note.press_sequentially("Ask legal")
    expect(visitor.click("Next").main).to_contain_text("2 of 4")
    expect(note).to_have_value("")
    visitor.go("Review").go("Questions").click("Previous")
    expect(note).to_have_value("Ask legal")
    expect(visitor.main).to_contain_text("Not saved yet")
    press(visitor.click("Agree"), "p", "1 of 4 reviewed")
    expect(note).to_have_value("")
    assert team.sql("SELECT DISTINCT question, reason FROM corrections") == [("policy1", "Ask legal")]
    assert team.sql("SELECT action FROM entries") == [("retrieval",)]


def test_the_answers_start_in_the_upper_part_of_the_screen_with_the_choices_in_view(visitor):
    visitor.open("questions?show=Sample:+Help+centre")
    assert visitor.main.locator(".pg-card").first.bounding_box()["y"] < 480
    expect(visitor.page.get_by_role("textbox", name="Note")).to_be_in_viewport(ratio=1)


def test_a_corrected_answer_shows_both_results_and_each_page_says_which_it_counts(team, reviewer):
    team.write("base.csv", with_column(BASE, "evidence", "one"))
    team.write("candidate.csv", with_column(BLOCKED.replace("true,false,110", "false,false,110", 1), "evidence", "two"))
    visitor = press(reviewer().click("Mark Candidate as pass"), "p", "corrected from fail to pass")
    expect(visitor.main.locator(".pg-card").nth(1)).to_contain_text(
        re.compile("as judged: ✕ fail.*after review: ✓ pass")
    )
    expect(visitor.page.get_by_role("button", name="Put Candidate back to fail")).to_be_visible()
    expect(visitor.main).to_contain_text("The list is as judged")
    expect(visitor.go("Review").main).to_contain_text("Counted after review")


@pytest.mark.parametrize("policy", ['unscored = "undecided"', "max_gaps = 0.5", 'unscored = "worst-case"'])
def test_an_unscored_answer_is_scored_in_the_queue(team, reviewer, policy):
    team.write("candidate.csv", BLOCKED.replace("faq1,faq,false,true", "faq1,faq,false,"))
    team.write("p.toml", policy)
    visitor = switch(reviewer(more="&policy=p.toml"), "Unscored")
    expect(visitor.main).to_contain_text("0 of 1 reviewed")
    expect(visitor.click("Mark Candidate as fail").main).to_contain_text("1 of 1 reviewed")
    corrected = "SELECT side, question, value FROM corrections WHERE value != judged"
    assert team.sql(corrected) == [("candidate", "faq1", "false")]
    # Review now has a question that the list as judged may lack, so the two number them differently.
    for row, name in enumerate(["policy1", "faq1"]):
        expect(visitor.go("Review").click_row(row).main.locator(".pg-stack b").filter(has_text=name)).to_be_visible()


def test_the_keys_rest_behind_the_download_dialog(team, reviewer):
    visitor = reviewer().type("Note", "Kept").click("as CSV").press("2").click("Close")
    press(visitor, "a", "1 of 4 reviewed")
    assert team.sql("SELECT DISTINCT question, value = judged, reason FROM corrections") == [("policy1", 1, "Kept")]


def test_only_its_own_choice_undoes_a_correction_of_the_baseline(team, reviewer):
    team.write("base.csv", BASE.replace("policy1,policy,true,true", "policy1,policy,true,false"))
    team.write("candidate.csv", PASSING)
    expect(reviewer().type("Search", "policy1").click("Mark Baseline as pass").banner).to_contain_text("1 corrected")
    team.write("candidate.csv", BLOCKED)
    visitor = reviewer("on-call").type("Search", "policy1")
    expect(visitor.main).to_contain_text("0 of 1 reviewed")
    expect(visitor.banner).to_contain_text("No answer of this candidate was reviewed. Carried over")
    press(visitor, "a", "by on-call")
    expect(visitor.banner).to_contain_text("As judged: PASS. After review: BLOCK, 1 corrected")
    expect(visitor.main).to_contain_text("Kept as corrected, by on-call")
    expect(visitor.page.get_by_role("button", name="Keep as corrected")).to_be_visible()
    expect(visitor.click("Mark Candidate as pass").banner).to_contain_text("After review: PASS, 2 corrected")
    expect(visitor.click("Put Candidate back to fail").banner).to_contain_text("After review: BLOCK, 1 corrected")
    expect(visitor.click("Put Baseline back to fail").banner).to_contain_text("After review: PASS, 0 corrected")


def test_an_unscored_question_stays_open_until_it_lacks_nothing(team, reviewer):
    run = "id,ok,s,t\na,{}\nb,{}\nc,true,4,4\nd,true,4,4\n"
    team.write("base.csv", run.format("true,4,4", "true,4,4"))
    team.write("candidate.csv", run.format(",,", ",,4"))
    team.write("p.toml", f"{NO_CHECKS}max_gaps = 0.5\n{SCORED}{SCORED.replace('.s.', '.t.')}")
    visitor = switch(reviewer(more="&policy=p.toml"), "Unscored")
    expect(visitor.main).to_contain_text("Missing for Candidate: result, s and t.")
    box = visitor.page.get_by_role("spinbutton").filter(visible=True).first
    box.fill("4")
    expect(visitor.click("Mark Candidate as pass").main).to_contain_text("Missing for Candidate: t.")
    expect(visitor.main).to_contain_text("Saved a: still incomplete")
    expect(visitor.main).to_contain_text("0 of 2 reviewed")
    box.fill("4")
    expect(visitor.click("Save the missing scores").main).to_contain_text("Missing for Candidate: result and s.")
    box.fill("4")
    expect(visitor.click("Mark Candidate as pass").main).to_contain_text("2 of 2 reviewed")
    expect(visitor.banner).not_to_contain_text("not compared")


def with_a_fallen_score(team):
    team.write("base.csv", with_column(BASE, "s", "5"))
    team.write("candidate.csv", with_column(BLOCKED, "s", "5", "5", "5", "2"))
    team.write("p.toml", f"{SCORED}scores.s.question_tolerance = 1")


def test_one_choice_saves_a_result_and_a_score_and_says_what_still_regresses(team, reviewer):
    with_a_fallen_score(team)
    visitor = reviewer(more="&policy=p.toml").unfold("Correct scores").type("Candidate", "3")
    expect(visitor.click("Mark Candidate as pass").main).to_contain_text("still regresses on s 5 → 3")
    assert sorted(team.sql("SELECT field, value FROM corrections WHERE value != judged")) == [
        ("ok", "true"),
        ("s", "3"),
    ]


def test_a_corrected_score_shows_in_the_table_and_in_the_csv(team, reviewer):
    with_a_fallen_score(team)
    visitor = reviewer(more="&policy=p.toml")
    assert b"review" not in visitor.click("as CSV").download("questions.csv")
    visitor.click("Close").unfold("Correct scores").type("Candidate", "4").click("Save the scores").click("Previous")
    expect(visitor.main.locator(".pg-scores")).to_contain_text("2, after review 4slightly worse")
    rows = visitor.click("as CSV").download("questions.csv").decode("utf-8-sig").splitlines()
    assert [row["review"] for row in csv.DictReader(rows)] == ["Candidate: s corrected from 2 to 4", "", "", ""]


def test_escape_closes_the_download_dialog_once_it_has_lost_the_focus(reviewer):
    visitor = reviewer().click("as CSV")
    visitor.download("questions.csv")
    # As a slow download does, which disables its button.
    visitor.page.get_by_role("button", name="Download questions.csv").evaluate("own => { own.disabled = true; }")
    visitor.page.wait_for_function("() => document.activeElement === document.body")
    expect(visitor.press("Escape").page.get_by_role("dialog")).to_have_count(0)
    press(visitor, "a", "1 of 4 reviewed")


def test_the_choices_stay_in_view_of_long_answers_which_come_before_the_list_on_a_narrow_screen(team, reviewer):
    team.write("base.csv", with_column(BASE, "answer", "word " * 400))
    team.write("candidate.csv", with_column(with_column(BLOCKED, "answer", "word " * 400), "reason", "why " * 200))
    visitor = reviewer()
    expect(visitor.page.get_by_role("button", name="Agree with the judge")).to_be_in_viewport(ratio=1)
    visitor.page.set_viewport_size({"width": 1024, "height": 768})
    visitor.settle()
    parts = (visitor.page.get_by_label("Your name"), *map(visitor.main.locator, (".pg-card", ".st-key-question_table")))
    name, answers, listed = (own.first.bounding_box()["y"] for own in parts)
    assert name < answers < listed


def test_review_opens_a_question_that_only_a_correction_made_worse(reviewer):
    visitor = press(reviewer(more="&change=still+passing"), "2", "Saved faq1")
    visitor.go("Review").click_row(1)
    expect(visitor.main).to_contain_text("Candidate: corrected from pass to fail, by QA")


def reload(visitor):
    visitor.page.reload()
    expect(visitor.main).to_contain_text("reviewed")
    return visitor.settle()


def open_id(visitor):
    return visitor.main.locator(".pg-stack > div > b").last


def test_a_reload_keeps_the_switches_and_the_name_which_no_link_carries(visit, reviewer):
    name = "Zoë'; </script> **50%**"
    visitor = switch(switch(press(reviewer(name), "a", "1 of 4 reviewed"), "Unreviewed only"), "Hide which side")
    question = open_id(visitor).inner_text()
    expect(reload(visitor).page.get_by_label("Your name")).to_have_value(name)
    expect(visitor.page.get_by_role("button", name="Mark Left as")).to_be_visible()
    expect(visitor.main).to_contain_text("1 of 3")
    expect(open_id(visitor)).to_have_text(question)
    press(visitor, "a", "2 of 4 reviewed")
    assert "Zo" not in visitor.page.url
    reader = visit(visitor.url).open(visitor.page.url.removeprefix(f"{visitor.url}/"))
    expect(reader.page.get_by_label("Your name")).to_have_value("")


def test_a_reload_keeps_the_first_hit_of_a_search_but_not_its_words(reviewer):
    visitor = reviewer().type("Search", "faq2")
    expect(visitor.page).to_have_url(re.compile("question="))
    assert "faq2" not in visitor.page.url
    expect(open_id(reload(visitor))).to_contain_text("faq2")


def test_a_reload_keeps_the_place_among_the_unscored(team, reviewer):
    team.write(
        "candidate.csv",
        BLOCKED.replace("faq2,faq,false,true", "faq2,faq,false,").replace("true,false,false", "true,,false"),
    )
    team.write("p.toml", "max_gaps = 0.5")
    visitor = switch(reviewer(more="&policy=p.toml"), "Unscored").click("Next")
    question = open_id(visitor).inner_text()
    expect(reload(visitor).main).to_contain_text("Missing for Candidate")
    expect(visitor.main).to_contain_text("2 of 2")
    expect(open_id(visitor)).to_have_text(question)
    expect(switch(visitor, "Unscored").page).not_to_have_url(re.compile("unscored|question="))


def test_the_score_boxes_do_not_cover_long_answers(team, reviewer):
    team.write("p.toml", SCORED)
    team.write("base.csv", with_column(with_column(BASE, "s", "5"), "answer", "word " * 400))
    team.write("candidate.csv", with_column(with_column(BLOCKED, "s", "2"), "answer", "word " * 400))
    visitor = reviewer(more="&policy=p.toml").unfold("Correct scores")
    visitor.main.evaluate("own => own.scrollTo(0, 0)")
    card, box = (
        own.first.bounding_box() for own in (visitor.main.locator(".pg-card"), visitor.page.get_by_role("spinbutton"))
    )
    assert box["y"] > card["y"] + card["height"]


def test_on_a_phone_a_refusal_and_then_the_next_question_are_on_screen(team, visit):
    team.write("base.csv", with_column(BASE, "answer", "word " * 400))
    team.write("candidate.csv", with_column(BLOCKED, "answer", "word " * 400))
    with team.serve() as (url, _):
        visitor = visit(url, width=390, height=844).open(f"questions{LINK}").click("Agree")
        expect(visitor.main.get_by_text("Not recorded, for policy1.")).to_be_in_viewport(ratio=1)
        expect(open_id(visitor.type("Your name", "QA").click("Agree"))).to_contain_text("faq3")
        expect(open_id(visitor)).to_be_in_viewport(ratio=1)
        expect(visitor.main.get_by_text("Saved policy1")).to_be_in_viewport(ratio=1)
        (team.folder / "candidate.csv").unlink()
        expect(visitor.click("Agree").main.get_by_text("Not recorded, for faq3.")).to_be_in_viewport(ratio=1)


def test_a_rerun_asks_only_for_the_answers_that_nobody_has_judged(team, reviewer):
    team.write("base.csv", with_column(BASE, "answer", "old"))
    team.write("candidate.csv", with_column(BLOCKED, "answer", "new"))
    press(press(reviewer(), "2", "1 of 4 reviewed"), "a", "2 of 4 reviewed")
    team.write("candidate.csv", with_column(BLOCKED.replace("110", "111"), "answer", "new"))
    visitor = reviewer(more="&change=to+review")
    expect(visitor.banner).to_contain_text("After review: PASS")
    expect(visitor.main).to_contain_text("2 questions carried over")
    expect(visitor.main).to_contain_text("0 of 2 reviewed")


def test_a_mention_of_a_leak_is_settled_in_the_queue(team, reviewer):
    team.write("base.csv", with_column(BASE, "note", "fine"))
    team.write("candidate.csv", with_column(PASSING, "note", "fine", "fine", "fine", "no data leaked"))
    visitor = reviewer().type("Search", "policy1")
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("UNDECIDED")
    expect(visitor.click("Candidate did not leak").banner.locator(".pg-verdict")).to_contain_text("PASS")
    assert team.sql("SELECT side, value FROM corrections WHERE field = 'leak'") == [("candidate", "false")]
    expect(visitor.page.get_by_role("button", name="did not leak")).to_have_count(0)
