"""Two runs with answers, and the reviews file that another team's log would give for them."""

from gate.review.log import Log
from gate.review.reviewed import under_review
from tests.review.logs import choose
from tests.small_runs import BASE, BLOCKED, check, with_column

OLD, NEW = with_column(BASE, "answer", *"ABCD"), with_column(BLOCKED, "answer", "A", "B", "CANARY", "F")
RERUN = NEW.replace("110", "111")
UNUSED = f",,gone,,ok,true,QA,Kept for later,{'a' * 12},{'b' * 12}\r\n"


def standing_file(tmp_path, question, changes):
    log = Log(tmp_path / "another log")
    choose(log, check(OLD, NEW), question, candidate=changes)
    return under_review(check(OLD, NEW), None, log).csv().decode() + UNUSED
