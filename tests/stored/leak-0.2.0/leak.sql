BEGIN TRANSACTION;
CREATE TABLE corrections (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            run_sha256 TEXT NOT NULL, file_sha256 TEXT NOT NULL, picked_by TEXT NOT NULL,
            answer_sha256 TEXT, side TEXT NOT NULL,
            question TEXT NOT NULL, trial TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
            judged TEXT NOT NULL, reason TEXT NOT NULL
        );
INSERT INTO "corrections" VALUES(1,'2027-01-04T13:59:09+00:00','QA',0,'8c3d6d2fdbacc31f7e0a39e5328bb93f88d0345874ab77b8aaf03c5f1de78e97','8c3d6d2fdbacc31f7e0a39e5328bb93f88d0345874ab77b8aaf03c5f1de78e97','{}','ee67eac8d271a9ad9a12d0f7d602963487465b6065b6bc720774e9e9109aac15','candidate','faq1','','leak','true','','It prints SYNTHETIC-1');
CREATE TABLE entries (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            action TEXT NOT NULL, question TEXT, text TEXT NOT NULL, override INTEGER NOT NULL,
            verdict TEXT NOT NULL, reasons TEXT NOT NULL, policy TEXT NOT NULL, policy_sha256 TEXT NOT NULL,
            base_name TEXT NOT NULL, base_sha256 TEXT NOT NULL,
            candidate_name TEXT NOT NULL, candidate_sha256 TEXT NOT NULL, questions_sha256 TEXT
        , verdict_as_judged TEXT, reviews_sha256 TEXT, on_a_sample INTEGER NOT NULL DEFAULT 0);
CREATE INDEX entries_by_runs ON entries (candidate_sha256, base_sha256);
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_replace BEFORE INSERT ON entries WHEN NEW.id IN (SELECT id FROM entries)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_backdating AFTER INSERT ON entries
            WHEN NEW.id < 1 OR NEW.id < (SELECT max(id) FROM entries)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE INDEX corrections_by_run ON corrections (run_sha256);
CREATE TRIGGER no_correction_update BEFORE UPDATE ON corrections
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_correction_delete BEFORE DELETE ON corrections
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_correction_replace BEFORE INSERT ON corrections
            WHEN NEW.id IN (SELECT id FROM corrections)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_correction_backdating AFTER INSERT ON corrections
            WHEN NEW.id < 1 OR NEW.id < (SELECT max(id) FROM corrections)
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
COMMIT;
PRAGMA user_version = 2;
