import shutil
import sqlite3
from contextlib import closing

from tests.browser.driver import dashboard
from tests.review.test_choices import SCORED
from tests.small_runs import BASE, BLOCKED, with_column

LINK = "?baseline=base.csv&candidate=candidate.csv"
RECORD, SAVE = "Record the decision", "Agree with the judge"
CORRECTED = "SELECT question, field, value FROM corrections WHERE value != judged ORDER BY id"


class Team:
    """A folder of runs, and its log."""

    def __init__(self, home):
        self.home, self.folder = home, home / "runs"
        self.folder.mkdir()
        self.start_again()

    def start_again(self):
        self.keep_only({"base.csv": BASE, "candidate.csv": BLOCKED})

    def keep_only(self, files):
        """Empties the folder, of its log too, and writes these texts by their names."""
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for name, text in files.items():
            self.write(name, text)

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")

    def add_a_fallen_score(self):
        """The score s of policy1 falls from 5 to 2, and p.toml judges it."""
        self.write("base.csv", with_column(BASE, "s", "5"))
        self.write("candidate.csv", with_column(BLOCKED, "s", "5", "5", "5", "2"))
        self.write("p.toml", f"{SCORED}scores.s.question_tolerance = 1")

    def serve(self, port=None):
        return dashboard(self.home, self.folder, port=port)

    def sql(self, statement):
        with closing(sqlite3.connect(self.folder / "decisions.sqlite", isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def stored(self):
        exists = (self.folder / "decisions.sqlite").exists()
        return self.sql("SELECT action, text FROM entries ORDER BY id") if exists else []
