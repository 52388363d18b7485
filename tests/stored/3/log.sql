BEGIN TRANSACTION;
CREATE TABLE corrections (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            run_sha256 TEXT NOT NULL, file_sha256 TEXT NOT NULL, picked_by TEXT NOT NULL,
            answer_sha256 TEXT, side TEXT NOT NULL,
            question TEXT NOT NULL, trial TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
            judged TEXT NOT NULL, reason TEXT NOT NULL
        , rubric_sha256 TEXT, only_if_agreed TEXT);
INSERT INTO "corrections" VALUES(1,'2027-01-04T13:59:09+00:00','QA',0,'dd17d511fdf267b59f4c7d2af8c16d6cf7e3509f0243475e3fa85f07ef4638cd','dd17d511fdf267b59f4c7d2af8c16d6cf7e3509f0243475e3fa85f07ef4638cd','{}','1f0fca67419752f99ea91c8e','base','policy1','','ok','true','true','Wrong passage','75a11da44c802486bc6f6564','');
INSERT INTO "corrections" VALUES(2,'2027-01-04T13:59:09+00:00','QA',0,'bd18c8598715fda7945651f0da8927921b0093759726fbbc5d3ebf7478517f1c','bd18c8598715fda7945651f0da8927921b0093759726fbbc5d3ebf7478517f1c','{}','5aaf1830575a89c6e8306684','candidate','policy1','','ok','true','false','Wrong passage','75a11da44c802486bc6f6564','');
CREATE TABLE entries (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, signed_in INTEGER NOT NULL,
            action TEXT NOT NULL, question TEXT, text TEXT NOT NULL, override INTEGER NOT NULL,
            verdict TEXT NOT NULL, reasons TEXT NOT NULL, policy TEXT NOT NULL, policy_sha256 TEXT NOT NULL,
            base_name TEXT NOT NULL, base_sha256 TEXT NOT NULL,
            candidate_name TEXT NOT NULL, candidate_sha256 TEXT NOT NULL, questions_sha256 TEXT
        , verdict_as_judged TEXT, reviews_sha256 TEXT, on_a_sample INTEGER NOT NULL DEFAULT 0);
INSERT INTO "entries" VALUES(1,'2027-01-04T13:59:09+00:00','QA',0,'retrieval','policy1','Wrong passage',0,'block','["critical_regression", "critical_failure", "group_regression"]','name = "Synthetic"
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
','c77931787113881c96ece8bb2e4b130c225cbf7cfeef76af658c670cb5da4bd0','base.csv','dd17d511fdf267b59f4c7d2af8c16d6cf7e3509f0243475e3fa85f07ef4638cd','candidate.csv','bd18c8598715fda7945651f0da8927921b0093759726fbbc5d3ebf7478517f1c',NULL,NULL,NULL,0);
INSERT INTO "entries" VALUES(2,'2027-01-04T13:59:09+00:00','on-call',1,'release',NULL,'Rollback is ready',1,'block','["critical_regression", "critical_failure", "group_regression"]','name = "Synthetic"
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
','c77931787113881c96ece8bb2e4b130c225cbf7cfeef76af658c670cb5da4bd0','base.csv','dd17d511fdf267b59f4c7d2af8c16d6cf7e3509f0243475e3fa85f07ef4638cd','candidate.csv','bd18c8598715fda7945651f0da8927921b0093759726fbbc5d3ebf7478517f1c',NULL,NULL,NULL,0);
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
PRAGMA user_version = 3;
