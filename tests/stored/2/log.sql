BEGIN TRANSACTION;
CREATE TABLE corrections (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            run_sha256 TEXT NOT NULL, file_sha256 TEXT NOT NULL, picked_by TEXT NOT NULL,
            answer_sha256 TEXT, side TEXT NOT NULL,
            question TEXT NOT NULL, trial TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
            judged TEXT NOT NULL, reason TEXT NOT NULL
        );
INSERT INTO "corrections" VALUES(1,'2027-01-02T14:29:50+00:00','QA',0,'d126194d595d8ef4fceeb487364ac97aaa7120b4286319386300d00d31342546','d126194d595d8ef4fceeb487364ac97aaa7120b4286319386300d00d31342546','{}',NULL,'candidate','policy1','','ok','false','false','The answer is wrong');
CREATE TABLE entries (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            action TEXT NOT NULL, question TEXT, text TEXT NOT NULL, override INTEGER NOT NULL,
            verdict TEXT NOT NULL, reasons TEXT NOT NULL, policy TEXT NOT NULL, policy_sha256 TEXT NOT NULL,
            base_name TEXT NOT NULL, base_sha256 TEXT NOT NULL,
            candidate_name TEXT NOT NULL, candidate_sha256 TEXT NOT NULL, questions_sha256 TEXT
        , verdict_as_judged TEXT, reviews_sha256 TEXT, on_a_sample INTEGER NOT NULL DEFAULT 0);
INSERT INTO "entries" VALUES(1,'2027-01-02T14:29:50+00:00','on-call',0,'retrieval','policy1','Wrong passage',0,'block','["critical_regression", "critical_failure", "group_regression"]','name = "Synthetic"
reason = "Uses every kind of key"
replaces = "0000"
groups = ["faq", "policy"]
min_per_group = 1
off = ["leak"]
unscored = "worst-case"

[rules.macro_regression]
max_drop = 0.01

[rules.latency_regression]
percentile = 90
max_ratio = 1.25
read_as = "binary"

[rules.critical_failure]

[rules.group_regression]
max_drop = 0.05
per_group = { policy = 0 }

[rules.overall_regression]
max_drop = 0

[rules.overall_floor]
min_rate = 0.5

[rules.latency_ceiling]
max_ms = 200
percentile = 99

[rules.significant_regression]
alpha = 0.01

[weights]
policy = "1/3"

[columns]
ok = { column = "ok", equals = true }
latency = { column = "latency_ms", unit = "ms" }

[where]
both = { leak = "false" }
','c77931787113881c96ece8bb2e4b130c225cbf7cfeef76af658c670cb5da4bd0','base.csv','5e7d5896c24e50d5547ae9aee430b16a058f40c4099155b50d097f7b89dab7ec','candidate.csv','d126194d595d8ef4fceeb487364ac97aaa7120b4286319386300d00d31342546',NULL,NULL,NULL,0);
INSERT INTO "entries" VALUES(2,'2027-01-02T14:29:50+00:00','release-team@example.com',1,'release',NULL,'Rollback is ready',1,'block','["critical_regression", "critical_failure", "group_regression"]','name = "Synthetic"
reason = "Uses every kind of key"
replaces = "0000"
groups = ["faq", "policy"]
min_per_group = 1
off = ["leak"]
unscored = "worst-case"

[rules.macro_regression]
max_drop = 0.01

[rules.latency_regression]
percentile = 90
max_ratio = 1.25
read_as = "binary"

[rules.critical_failure]

[rules.group_regression]
max_drop = 0.05
per_group = { policy = 0 }

[rules.overall_regression]
max_drop = 0

[rules.overall_floor]
min_rate = 0.5

[rules.latency_ceiling]
max_ms = 200
percentile = 99

[rules.significant_regression]
alpha = 0.01

[weights]
policy = "1/3"

[columns]
ok = { column = "ok", equals = true }
latency = { column = "latency_ms", unit = "ms" }

[where]
both = { leak = "false" }
','c77931787113881c96ece8bb2e4b130c225cbf7cfeef76af658c670cb5da4bd0','base.csv','5e7d5896c24e50d5547ae9aee430b16a058f40c4099155b50d097f7b89dab7ec','candidate.csv','d126194d595d8ef4fceeb487364ac97aaa7120b4286319386300d00d31342546',NULL,'block','cd911db1802b4e621094098ee02ba5d3318ba82c7fd0392a1fed74178656fca3',0);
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
