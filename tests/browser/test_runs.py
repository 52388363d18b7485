import os
import re
import subprocess

from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED, PASSING, from_results, with_column, without_column


def rows(visitor):
    """Each row's run and verdict, from the table that screen readers get."""
    grid = visitor.main.get_by_test_id("stDataFrame").first
    grid.locator("tbody tr").first.wait_for(state="attached")
    return [" ".join(row.locator("td").all_text_contents()[1:3]) for row in grid.locator("tbody tr").all()]


def test_a_folder_and_its_git_clone_open_alike(visit, tmp_path):
    folder = tmp_path / "runs"
    folder.mkdir()
    weeks = {"week-8": "100000", "week-9": "111000", "week-10": "111110", "week-11": "111100"}
    for age, (name, marks) in enumerate(weeks.items()):
        (folder / f"{name}.csv").write_text(from_results(a=(marks, ""))[0].replace(",100\n", f",10{age}\n"))
        os.utime(folder / f"{name}.csv", (0, 1000 - age))
    (folder / "policy.toml").write_text('name = "Ours"')
    (folder / "trial.toml").write_text("[rules.macro_regression]\nmax_drop = 0.9")
    commit = "git init -q && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm runs"
    subprocess.run(f"{commit} && git clone -q . ../clone", shell=True, cwd=folder, check=True)
    for copy in (folder, tmp_path / "clone"):
        with dashboard(tmp_path, copy) as (url, _):
            visitor = visit(url).open("runs")
            expect(visitor.banner).to_contain_text("week-10.csv → week-11.csv · policy “Ours”")
            expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
            assert rows(visitor) == [f"week-{number}.csv ✕ BLOCK" for number in (11, 9, 8)]
            steps = visitor.main.get_by_test_id("stVegaLiteChart").last.locator(".role-axis-label").first
            expect(steps).to_have_text("".join(f"{name}.csv" for name in weeks))
            expect(visitor.click_row(2).banner).to_contain_text("week-10.csv → week-8.csv")
            expect(visitor.page).to_have_url(re.compile("candidate=week-8.csv"))


def test_further_uploads_are_ranked_and_a_row_opens_its_pair(visitor):
    visitor.open().upload(baseline=BASE, candidate=BLOCKED, more=PASSING).go("Runs")
    expect(visitor.main).to_contain_text("my-more is the only one that passes")
    assert rows(visitor) == ["my-more ✓ PASS", "my-candidate ✕ BLOCK"]
    expect(visitor.main).not_to_contain_text("From first to last")
    expect(visitor.click_row(0).banner).to_contain_text("my-baseline → my-more")
    expect(visitor.page.get_by_role("combobox", name="The verdict is for")).to_have_value("my-more")
    expect(visitor.upload(candidate=BLOCKED).banner).to_contain_text("my-baseline → my-candidate")


def test_the_setup_in_force_judges_every_run_and_the_pair_that_a_row_opens(visitor):
    base, blocked, passing = (without_column(run, "leak") for run in (BASE, BLOCKED, PASSING))
    visitor.open().upload(baseline=base, candidate=blocked, more=with_column(passing, "model", "large"))
    visitor.go("Setup").click("Confirm, and see the verdict").go("Runs")
    assert rows(visitor) == ["my-more ✓ PASS", "my-candidate ✕ BLOCK"]
    expect(visitor.click_row(0).banner.locator(".pg-verdict")).to_contain_text("PASS")


def test_one_file_of_many_configurations(visitor):
    sheets = [with_column(run, "config", name) for name, run in {"live": BASE, "a": BLOCKED, "b": PASSING}.items()]
    together = sheets[0] + "".join(sheet.partition("\n")[2] for sheet in sheets[1:])
    policy = '[where]\nbaseline = { config = "live" }\ncandidate = { config = "a" }'
    visitor.open().upload(policy=policy, baseline=together).go("Runs")
    assert rows(visitor) == ["b ✓ PASS", "a ✕ BLOCK"]
    expect(visitor.click_row(0).banner).to_contain_text("my-baseline (live) → my-baseline (b)")
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")
    expect(visitor.go("Runs").click_row(1).banner).to_contain_text("my-baseline (a)")
