"""Nobody overrules a colleague unseen, and nobody loses what they typed.

Here the two sign in. In tests/pages they type their names.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import dashboard, free_port, without_motion
from tests.browser.provider import Provider, serving, verified
from tests.browser.team import CORRECTED, LINK, RECORD
from tests.browser.test_queue import open_id, press, switch
from tests.browser.test_sign_in import sign_in
from tests.browser.test_sign_off import box, connection, fill_sign_off, reconnected
from tests.phrases import phrase
from tests.small_runs import BASE

PEOPLE = verified("ana", "ben")


@pytest.fixture(scope="module")
def colleagues(browser, served_team, tmp_path_factory):
    """By name. They sign in once, to a server of their own on the team's folder."""
    port, home = free_port(), tmp_path_factory.mktemp("home")
    with serving(Provider(PEOPLE)) as provider:
        secrets = provider.write_secrets(home / "secrets.toml", f"http://127.0.0.1:{port}", allow=PEOPLE)
        with dashboard(home, served_team[0].folder, "--secrets", secrets, port=port) as (url, _):
            visitors = {name: sign_in(without_motion(browser, url).open(), name) for name in PEOPLE}
            yield visitors
            for visitor in visitors.values():
                visitor.context.close()


@pytest.fixture
def join(colleagues):
    """Opens a page as one of the people, in a new session."""
    return lambda name, path: colleagues[name].open(path)


def decide(visitor, choice):
    visitor.main.get_by_test_id("stRadio").get_by_text(choice).click()
    return visitor.settle()


def test_a_score_typed_while_a_colleague_saves_is_refused_and_kept(team, join):
    team.add_a_fallen_score()
    ana, ben = (join(name, f"questions{LINK}&policy=p.toml").unfold("Correct scores") for name in PEOPLE)
    expect(ben.type("Candidate", "4").click("Save the scores").main).to_contain_text("Saved policy1")
    ana.type("Candidate", "3").type("Note", "Half right").click("Save the scores")
    expect(ana.main).to_contain_text("Not recorded, for policy1. ben")
    expect(ana.main.get_by_text("Candidate: s corrected from 2 to 4, by ben")).to_be_in_viewport()
    expect(box(ana, "Note")).to_have_value("Half right")
    assert team.sql(CORRECTED) == [("policy1", "s", "4")]
    expect(ana.click("Save the scores").main).to_contain_text("Saved policy1")
    assert team.sql(CORRECTED) == [("policy1", "s", "4"), ("policy1", "s", "3")]
    assert team.stored() == [("note", "Half right")]


def test_a_note_that_waited_on_its_question_does_not_pass_a_review_made_since(team, join):
    ana, ben = (join(name, f"questions{LINK}") for name in PEOPLE)
    ana.type("Note", "Ask legal").click("Next")
    press(ben, "2", "1 of 4 reviewed")
    expect(ana.click("Previous").click("Put Candidate back to fail").main).to_contain_text("Not recorded, for policy1.")
    expect(ana.click("Put Candidate back to fail").main).to_contain_text("Saved policy1: agreed")
    assert team.stored() == [("note", "Ask legal")]


def test_the_question_on_screen_stays_among_the_unreviewed_until_it_is_left(team, join):
    ana, ben = (switch(join(name, f"questions{LINK}"), "Unreviewed only") for name in PEOPLE)
    press(press(ben, "2", "1 of 4 reviewed"), "a", "2 of 4 reviewed")
    expect(ana.type("Note", "Ask legal").main).to_contain_text("2 of 4 reviewed")
    expect(open_id(ana)).to_contain_text("policy1")
    press(ana, "1", "Not recorded, for policy1. ben")
    expect(open_id(ana)).to_contain_text("policy1")
    press(ana, "a", "Saved policy1")
    expect(ana.main).to_contain_text("1 of 2")
    expect(open_id(ana)).to_contain_text("faq1")
    assert {(question, field) for question, field, _ in team.sql(CORRECTED)} == {("policy1", "ok")}

    press(ben, "a", "3 of 4 reviewed")
    expect(open_id(ana.type("Note", "Fine"))).to_contain_text("faq1")
    expect(ana.click("Next").main).to_contain_text("1 of 1")


def test_a_release_chosen_before_a_hold_is_refused_and_keeps_its_reason(team, join):
    team.write("older.csv", BASE.replace("100", "99"))
    ana = decide(join("ana", f"signoff{LINK}"), "Release")
    ben = decide(join("ben", "signoff?baseline=older.csv&candidate=candidate.csv"), "Hold")
    expect(ben.type("Reason", "Permissions <b>broke</b>").click(RECORD).main).to_contain_text("Recorded: hold")
    expect(ana.type("Reason", "Rollback is ready").click(RECORD).main).to_contain_text("has just recorded a hold")
    expect(ana.main).to_contain_text("Held beside older.csv by ben")
    expect(ana.main.locator(".pg-note").filter(has_text="Held")).to_contain_text("Permissions <b>broke</b>")
    expect(box(ana, "Reason")).to_have_value("Rollback is ready")
    expect(ana.click(RECORD).main).to_contain_text("Not recorded. Choose a decision")
    assert [action for action, _ in team.stored()] == ["hold"]
    expect(decide(ana, "Release").click(RECORD).main).to_contain_text("Recorded: release")
    expect(ana.main).not_to_contain_text(phrase("Held"))
    assert team.stored()[1:] == [("release", "Rollback is ready")]


def test_a_restart_does_not_let_a_release_pass_a_hold(team, revisit):
    port = free_port()
    with team.serve(port) as (url, _):
        ana = fill_sign_off(revisit(url).open(f"signoff{LINK}"), "Release", "Rollback is ready")
        ben = fill_sign_off(revisit(url).open(f"signoff{LINK}"), "Hold", "Permissions broke")
        expect(ben.click(RECORD).main).to_contain_text("Recorded: hold")
    expect(connection(ana)).to_have_count(0)
    with team.serve(port):
        expect(reconnected(ana).click(RECORD).main).to_contain_text("Not recorded.")
        expect(box(ana, "Reason")).to_have_value("Rollback is ready")
    assert team.stored() == [("hold", "Permissions broke")]
