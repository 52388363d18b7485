import sqlite3
from contextlib import closing

from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED


class Team:
    """A folder of runs, and its log."""

    def __init__(self, home):
        self.home, self.folder = home, home / "runs"
        self.folder.mkdir()
        self.write("base.csv", BASE)
        self.write("candidate.csv", BLOCKED)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def serve(self, port=None):
        return dashboard(self.home, self.folder, port=port)

    def sql(self, statement):
        with closing(sqlite3.connect(self.folder / "decisions.sqlite", isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def stored(self):
        exists = (self.folder / "decisions.sqlite").exists()
        return self.sql("SELECT action, text FROM entries ORDER BY id") if exists else []
