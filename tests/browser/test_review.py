import io
import json
import re
import zipfile

from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED, PASSING, as_bytes, without_column


def test_it_opens_on_the_labelled_sample_with_everything_in_view(visitor):
    visitor.open()
    for text in ("BLOCK", "policy1 now fails", "Sample, synthetic data", "1.10x", "limit 1.20x"):
        expect(visitor.banner).to_contain_text(text)
    expect(visitor.main).to_contain_text("Fixing policy1 clears both rules.")
    expect(visitor.main.locator("svg.marks")).to_have_count(2)
    expect(visitor.main.locator(".pg-list li").last).to_be_in_viewport(ratio=1)
    template = zipfile.ZipFile(io.BytesIO(visitor.download("Download as a template")))
    assert "synthetic-four-questions/policy.toml" in template.namelist()


def test_a_deep_link_on_a_cold_server_has_the_banner(visit, tmp_path):
    with dashboard(tmp_path) as (url, _):
        visitor = visit(url).open("questions?show=Sample:+Help+centre&group=permissions&change=regressed")
        expect(visitor.banner).to_contain_text("q289")
        expect(visitor.main).to_contain_text("1 of 6")


def test_uploads_never_meet_the_sample_and_a_reload_asks_for_them_again(visitor):
    visitor.open().upload(baseline=BASE)
    expect(visitor.banner).to_contain_text("No verdict yet")
    visitor.upload(candidate=PASSING)
    expect(visitor.banner).to_contain_text("PASS")
    expect(visitor.banner).not_to_contain_text("Sample")
    visitor.go("Latency")
    expect(visitor.banner).to_contain_text("my-baseline → my-candidate")
    visitor.click("Swap the two").go("Review").click_row(0)
    for _ in ("after the jump", "after the next click"):
        expect(visitor.main).to_contain_text("1 of 1")
        expect(visitor.banner).to_contain_text("my-candidate → my-baseline")
        visitor.go("Questions")
    visitor.page.reload()
    expect(visitor.banner).to_contain_text("Upload a baseline run")
    expect(visitor.main).not_to_contain_text("BLOCK")


def test_bad_input_lists_what_to_fix_and_keeps_the_other_upload(visitor):
    visitor.open().upload(baseline=BASE, candidate=BLOCKED.replace("110", "fast").replace("faq1", "faq2"))
    expect(visitor.banner).to_contain_text("UNDECIDED")
    for text in ("cannot be a latency", "listed more than once", "missing here"):
        expect(visitor.main).to_contain_text(text)
    visitor.upload(candidate=BLOCKED)
    expect(visitor.banner).to_contain_text("BLOCK")


def test_the_rest_is_shown_as_provisional_with_the_ids_to_rerun(visitor):
    visitor.open("?show=Sample:+Cannot+compare")
    expect(visitor.main).to_contain_text("Provisional")
    assert visitor.download("to rerun").decode("utf-8-sig").split() == ["id", "q068", "q208", "q295", "q299"]


def test_an_unmeasured_rule_can_be_switched_off_but_only_for_these_files(visitor):
    visitor.open().upload(baseline=without_column(BASE, "leak"), candidate=without_column(PASSING, "leak"))
    expect(visitor.banner).to_contain_text("UNDECIDED")
    visitor.click("Confirm")
    expect(visitor.banner).to_contain_text("The 3 rules that are on pass")
    visitor.click("Report")
    assert json.loads(visitor.download("JSON"))["policy"]["off"] == ["leak"]
    visitor.click("Close").upload(candidate=PASSING.replace("true,false,110", "true,,110"))
    expect(visitor.banner).to_contain_text("UNDECIDED")


def test_text_from_files_stays_text_and_nothing_leaves_the_server(visitor):
    bait = "![x](http://127.0.0.1:9/a.png) <img src=http://127.0.0.1:9/b.png> **b**"
    base, candidate = (
        as_bytes(
            [
                {
                    "id": f"{bait}{n}",
                    "group": bait,
                    "critical": True,
                    "ok": ok,
                    "latency_ms": 1 + ok,
                    "model": f"{bait}{ok}",
                }
                | {f"{bait} score": n + 2 * ok, f"{bait} kind": f"{bait[:30]}{n * ok}"}
                | {"question": bait, "answer": bait, "reason": bait, "evidence": [bait], bait: f"{bait[:30]}{n % 2}"}
                for n in range(4)
            ]
        ).decode()
        for ok in (True, False)
    )
    visitor.open().upload(baseline=base, candidate=candidate, policy=f"name = {json.dumps(bait)}")
    expect(visitor.banner).to_contain_text("![x](http://127.0.0.1:9/a.png)")
    for title in ("Groups", "Scores", "Questions", "Latency", "Exactness", "Policy", "Setup", "Sign-off", "Review"):
        visitor.go(title)
        expect(visitor.page.locator("img[src*='127.0.0.1:9'], a[href*='127.0.0.1:9']")).to_have_count(0)
    assert [url for url in visitor.requests if not re.match(rf"(blob:)?{visitor.url}/|data:", url)] == []


def test_visitors_never_see_each_others_uploads(visit, url):
    first, second = visit(url).open(), visit(url).open()
    first.upload(baseline=BASE, candidate=BLOCKED)
    second.upload(baseline=BASE, candidate=PASSING)
    expect(first.go("Groups").banner).to_contain_text("BLOCK")
    expect(second.go("Groups").banner).to_contain_text("PASS")
