"""What is typed into the log's forms is stored, or refused with a reason and kept. A leak is never released."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import free_port
from tests.small_runs import BASE, BLOCKED, PASSING, with_column

RECORD, SAVE = "Record the decision", "Agree with the judge"
LINK = "?baseline=base.csv&candidate=candidate.csv"


@pytest.fixture
def open_page(team, visit):
    with team.serve() as (url, _):
        yield lambda page, more="": visit(url).open(page + LINK + more)


def fill_sign_off(visitor, choice, reason):
    visitor.main.get_by_test_id("stRadio").get_by_text(choice).click()
    return visitor.type("Your name", "on-call").type("Reason", reason)


def fill_note(visitor, cause, text):
    visitor.page.get_by_text(cause, exact=True).click()
    return visitor.type("Note", text).type("Your name", "on-call")


def box(visitor, label):
    return visitor.page.get_by_role("textbox", name=label, exact=True)


def choices(visitor):
    return visitor.main.get_by_role("radio")


def connection(visitor):
    return visitor.page.locator("[data-testid=stApp][data-test-connection-state=CONNECTED]")


def reconnected(visitor):
    connection(visitor).wait_for(timeout=90_000)
    return visitor.settle()


def test_two_people_sign_off_and_both_are_stored(team, open_page):
    first, second = open_page("signoff"), open_page("signoff")
    fill_sign_off(second, "Hold", "Permissions broke")
    expect(fill_sign_off(first, "Release", "Rollback is ready").click(RECORD).banner).to_contain_text("Signed off")
    expect(second.click(RECORD).main).to_contain_text("has just recorded a release")
    expect(fill_sign_off(second, "Hold", "Permissions broke").click(RECORD).banner).to_contain_text("Signed off: hold")
    assert team.stored() == [("release", "Rollback is ready"), ("hold", "Permissions broke")]
    expect(box(second, "Reason")).to_have_value("")


def test_two_people_tag_one_question_and_both_are_stored(team, open_page):
    first, second = open_page("questions"), open_page("questions")
    fill_note(second, "context", "Cut off")
    expect(fill_note(first, "retrieval", "Wrong passage").click(SAVE).click("Previous").main).to_contain_text(
        "retrieval: Wrong passage"
    )
    expect(second.click(SAVE).main).to_contain_text("has just reviewed this question")
    expect(second.click(SAVE).click("Previous").main).to_contain_text("context: Cut off")
    assert team.stored() == [("retrieval", "Wrong passage"), ("context", "Cut off")]


def test_forms_left_open_across_a_restart_keep_their_text_and_store_it(team, visit):
    port = free_port()
    with team.serve(port) as (url, _):
        signer = fill_sign_off(visit(url).open("signoff" + LINK), "Hold", "Permissions broke")
        tagger = fill_note(visit(url).open("questions" + LINK), "context", "Cut off")
        uploader = visit(url).open("signoff?show=Your+uploads").upload(baseline=BASE, candidate=PASSING)
        fill_sign_off(uploader, "Release", "All is well")
        late = fill_sign_off(visit(url).open("signoff" + LINK), "Release", "For the old bytes")
    for visitor in (signer, tagger, uploader, late):
        expect(connection(visitor)).to_have_count(0)
    with team.serve(port):
        expect(reconnected(signer).click(RECORD).banner).to_contain_text("Signed off: hold")
        expect(reconnected(tagger).click(SAVE).click("Previous").main).to_contain_text("context: Cut off")
        expect(reconnected(uploader).click(RECORD).main).to_contain_text("Not recorded. There is no verdict to sign")
        expect(box(uploader, "Reason")).to_have_value("All is well")
        team.write("candidate.csv", BLOCKED.replace("110", "111"))
        expect(reconnected(late).click(RECORD).main).to_contain_text("Not recorded. Choose a decision")
        expect(box(late, "Reason")).to_have_value("For the old bytes")
    assert team.stored() == [("hold", "Permissions broke"), ("context", "Cut off")]


def test_a_form_filled_in_for_one_verdict_never_signs_another(team, open_page):
    team.write("candidate.csv", PASSING)
    visitor = fill_sign_off(open_page("signoff"), "Release", "All is well")
    team.write("candidate.csv", BLOCKED)
    expect(visitor.click(RECORD).main).to_contain_text("Not recorded. The files or the policy changed")
    expect(box(visitor, "Reason")).to_have_value("All is well")
    expect(visitor.click(RECORD).main).to_contain_text("Not recorded. Choose")
    assert team.stored() == []


def test_a_note_on_a_question_that_is_gone_is_handed_back(team, open_page):
    visitor = fill_note(open_page("questions"), "context", "Cut <b>off</b>")
    (team.folder / "candidate.csv").unlink()
    expect(visitor.click(SAVE).main).to_contain_text("Not recorded, for policy1.")
    expect(visitor.main).to_contain_text("You wrote: Cut <b>off</b>")
    assert team.stored() == []


def test_a_double_click_stores_one_entry_and_shows_no_error(team, open_page):
    visitor = open_page("signoff")
    button = visitor.page.get_by_role("button", name=RECORD)
    # The second click can come before the write, between the write and the emptied form, or after both.
    pauses = (0, 30, 100, 200, 1000)
    for pause in pauses:
        fill_sign_off(visitor, "Hold", f"After {pause}")
        button.dispatch_event("click")
        visitor.page.wait_for_timeout(pause)
        button.dispatch_event("click")
        expect(visitor.settle().main.locator("table").first).to_contain_text(f"After {pause}")
        expect(box(visitor.settle(), "Reason")).to_have_value("")
        expect(visitor.main).not_to_contain_text("Not recorded")
    assert team.stored() == [("hold", f"After {pause}") for pause in pauses]


def test_a_leak_that_was_seen_and_not_recorded_cannot_be_read_away(team, open_page):
    team.write("base.csv", with_column(BASE, "spilled", "0"))
    team.write("candidate.csv", with_column(PASSING, "spilled", *"0001"))
    team.write("strict.toml", 'columns.leak = "spilled"')
    team.write("lax.toml", 'columns.leak = { column = "spilled", at_least = 2 }')
    visitor = open_page("signoff", "&policy=strict.toml")
    expect(visitor.main).to_contain_text("This candidate leaked.")
    visitor.choose("Policy file", "lax.toml")
    expect(visitor.main).to_contain_text("earlier in this session")
    expect(choices(visitor)).to_have_count(1)

    other = fill_sign_off(open_page("signoff", "&policy=lax.toml"), "Release", "Looks clean")
    fill_sign_off(visitor.choose("Policy file", "strict.toml"), "Hold", "It leaks").click(RECORD)
    expect(visitor.banner).to_contain_text("Signed off")
    expect(other.click(RECORD).main).to_contain_text("Not recorded.")
    expect(other.main).to_contain_text("has a leak on record")
    expect(box(other, "Reason")).to_have_value("Looks clean")
    assert team.stored() == [("hold", "It leaks")]


def test_a_damaged_entry_leaves_only_hold(team, open_page):
    visitor = fill_sign_off(open_page("signoff"), "Hold", "First").click(RECORD)
    expect(visitor.banner).to_contain_text("Signed off")
    team.sql("DROP TRIGGER no_update")
    team.sql("UPDATE entries SET reasons = '[\"le'")
    expect(visitor.open("signoff" + LINK).banner).to_contain_text("Entry 1 of the decision log is damaged")
    expect(choices(visitor)).to_have_count(1)
    expect(fill_sign_off(visitor, "Hold", "Second").click(RECORD).main).to_contain_text("Recorded: hold")


def test_a_half_written_reason_waits_during_a_visit_to_questions(team, open_page):
    visitor = open_page("signoff")
    box(visitor, "Reason").press_sequentially("Permissions")
    expect(box(visitor.go("Questions").go("Sign-off"), "Reason")).to_have_value("Permissions")
    visitor.main.get_by_test_id("stRadio").get_by_text("Hold").click()
    box(visitor.type("Your name", "on-call"), "Reason").fill("Permissions broke")
    expect(visitor.click(RECORD).main).to_contain_text("Recorded: hold")
    expect(box(visitor.go("Questions").go("Sign-off"), "Reason")).to_have_value("")
    assert team.stored() == [("hold", "Permissions broke")]
