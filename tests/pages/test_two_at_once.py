"""Nobody overrules a colleague unseen, and nobody loses what they typed.

Here the two type their names. In tests/browser they sign in.
"""

from tests.browser.team import CORRECTED, RECORD
from tests.pages.driver import Visitor
from tests.pages.test_queue import open_id
from tests.phrases import phrase
from tests.small_runs import BASE

PEOPLE = ("ana", "ben")


def test_a_score_typed_while_a_colleague_saves_is_refused_and_kept(team, reviewer):
    team.add_a_fallen_score()
    ana, ben = (reviewer(name, "&policy=p.toml") for name in PEOPLE)
    assert "Saved policy1" in ben.type("Candidate", "4").click("Save the scores").main
    ana.type("Candidate", "3").type("Note", "Half right").click("Save the scores")
    assert "Not recorded, for policy1. ben" in ana.main
    assert "Candidate: s corrected from 2 to 4, by ben" in ana.main
    assert ana.value("Note") == "Half right"
    assert team.sql(CORRECTED) == [("policy1", "s", "4")]
    assert "Saved policy1" in ana.click("Save the scores").main
    assert team.sql(CORRECTED) == [("policy1", "s", "4"), ("policy1", "s", "3")]
    assert team.stored() == [("note", "Half right")]


def test_a_note_that_waited_on_its_question_does_not_pass_a_review_made_since(team, reviewer):
    ana, ben = map(reviewer, PEOPLE)
    ana.type("Note", "Ask legal").click("Next")
    assert "1 of 4 reviewed" in ben.press("2").main
    assert "Not recorded, for policy1." in ana.click("Previous").click("Put Candidate back to fail").main
    assert "Saved policy1: agreed" in ana.click("Put Candidate back to fail").main
    assert team.stored() == [("note", "Ask legal")]


def test_the_question_on_screen_stays_among_the_unreviewed_until_it_is_left(team, reviewer):
    ana, ben = (reviewer(name).switch("Unreviewed only") for name in PEOPLE)
    assert "1 of 4 reviewed" in ben.press("2").main
    assert "2 of 4 reviewed" in ben.press("a").main
    assert "2 of 4 reviewed" in ana.type("Note", "Ask legal").main
    assert "policy1" in open_id(ana)
    assert "Not recorded, for policy1. ben" in ana.press("1").main
    assert "policy1" in open_id(ana)
    assert "Saved policy1" in ana.press("a").main
    assert "1 of 2" in ana.main
    assert "faq1" in open_id(ana)
    assert {(question, field) for question, field, _ in team.sql(CORRECTED)} == {("policy1", "ok")}

    assert "3 of 4 reviewed" in ben.press("a").main
    assert "faq1" in open_id(ana.type("Note", "Fine"))
    assert "1 of 1" in ana.click("Next").main


def test_a_release_chosen_before_a_hold_is_refused_and_keeps_its_reason(team, open_page):
    team.write("older.csv", BASE.replace("100", "99"))
    ana = open_page("signoff").type("Your name", "ana").choose("Decision", "Release")
    ben = Visitor().open("signoff?baseline=older.csv&candidate=candidate.csv").type("Your name", "ben")
    assert (
        "Recorded: hold" in ben.choose("Decision", "Hold").type("Reason", "Permissions <b>broke</b>").click(RECORD).main
    )
    assert "has just recorded a hold" in ana.type("Reason", "Rollback is ready").click(RECORD).main
    assert "Held beside older.csv by ben" in ana.main
    (hold,) = [note for note in ana.texts(".pg-note") if "Held" in note]
    assert "Permissions <b>broke</b>" in hold
    assert ana.value("Reason") == "Rollback is ready"
    assert "Not recorded. Choose a decision" in ana.click(RECORD).main
    assert [action for action, _ in team.stored()] == ["hold"]
    assert "Recorded: release" in ana.choose("Decision", "Release").click(RECORD).main
    assert phrase("Held") not in ana.main
    assert team.stored()[1:] == [("release", "Rollback is ready")]
