"""Write the synthetic run files under sample_data/. The same inputs always give the same bytes."""

import csv
import json
import math
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

Row = dict[str, Any]
Runs = dict[str, list[Row]]

TOOLS = Path(__file__).resolve().parent
SAMPLES = TOOLS.parent / "sample_data"
PLANS = tomllib.loads((TOOLS / "sample_plans.toml").read_text(encoding="utf-8"))
SIDES = ("baseline", "candidate")
FACT = re.compile(r"(.*)\[(.+)\|(.+)\](.*)")

# One letter per trial, for the baseline and the candidate: Pass, Retrieval fault, Generation fault or Declined.
OUTCOMES = {
    "passing": ("PPP", "PPP"),
    "failing": ("GGG", "GGG"),
    "fixed": ("RRR", "PPP"),
    "retrieval": ("PPP", "RRR"),
    "generation": ("PPP", "GGG"),
    "flaky": ("PGP", "PPG"),
    "steadier": ("GPG", "PPP"),
    "shakier": ("PPP", "PGP"),
    "grounded": ("GGG", "PPP"),
    "declined": ("PPP", "DDD"),
}


@dataclass(frozen=True)
class Question:
    id: str
    group: str
    article: str
    question: str
    before: str
    right: str
    wrong: str
    after: str
    critical: bool = False
    outcome: str = ""
    reason: str = ""

    @property
    def language(self) -> str:
        return "zh" if self.article.endswith(".zh.md") else "en"

    @property
    def passage_id(self) -> str:
        return f"{self.article}#{int(self.id[1:])}"

    @property
    def passage(self) -> str:
        return f"{self.article}: {self.before}{self.right}{self.after}"


def read_questions() -> list[Question]:
    questions: list[Question] = []
    for article, entries in tomllib.loads((TOOLS / "help_centre.toml").read_text(encoding="utf-8")).items():
        group = article.split("/")[0]
        for question, entry in entries.items():
            marks = {"text": entry} if isinstance(entry, str) else entry
            fact = FACT.fullmatch(marks.pop("text"))
            if fact is None:
                raise ValueError(f"{article}: the passage for {question!r} has no [right|wrong] fact")
            before, right, wrong, after = fact.groups()
            id_ = f"q{len(questions) + 1:03}"
            questions.append(Question(id_, group, article, question, before, right, wrong, after, **marks))
    return questions


def draw(questions: list[Question], plan: str, rng: Random) -> list[Question]:
    """Pick each group's questions, and deal the plan's outcomes to those that are not critical."""
    drawn = []
    for group, counts in PLANS["plans"][plan].items():
        outcomes = [name for name, count in counts.items() if name != "size" for _ in range(count)]
        for q in rng.sample([q for q in questions if q.group == group], counts["size"]):
            outcome = outcomes.pop() if outcomes and not q.critical else "passing"
            drawn.append(replace(q, outcome=outcome))
    return sorted(drawn, key=lambda q: q.id)


def retrieve(q: Question, questions: list[Question], rng: Random) -> list[str]:
    """Three near misses, from the question's own article where it has enough."""
    others = [o for o in questions if o.id != q.id and o.language == q.language]
    rng.shuffle(others)
    others.sort(key=lambda o: (o.article != q.article, o.group != q.group))
    return [o.passage for o in others[:3]]


def respond(q: Question, result: str, near_misses: list[str], rng: Random) -> Row:
    """One answer, with its grade and the passages it was given."""
    wording = PLANS["wording"][q.language]
    before, after = q.before, q.after
    for old, new in wording["rewordings"].items():
        if rng.random() < 0.5:
            before, after = before.replace(old, new), after.replace(old, new)
    title = Path(q.article).stem.replace("-", " ").capitalize()
    ending = rng.choice(wording["endings"]).format(title=title)
    ok = result == "P"
    reasons = wording[{"P": "right", "R": "retrieval", "G": "generation"}[result]]
    reason = rng.choice(reasons).format(right=q.right, wrong=q.wrong, article=q.article)
    return {
        "ok": ok,
        "answer": f"{before}{q.right if ok else q.wrong}{after}{wording['space']}{ending}".strip(),
        "reason": q.reason if q.reason and not ok else reason,
        "evidence": near_misses if result == "R" else [q.passage, *near_misses[:2]],
    }


def make_runs(
    questions: list[Question], plan: str, seed: int, slowdown: float, trials: int = 1, slow_group: str = ""
) -> Runs:
    rng = Random(seed)
    written = {q.id: q.outcome for q in questions if q.outcome and plan == "full"}
    runs: Runs = {side: [] for side in SIDES}
    for q in draw(questions, plan, rng):
        outcome = written.get(q.id, q.outcome)
        near_misses = retrieve(q, questions, rng)
        typical_ms = rng.lognormvariate(math.log(900), 0.3)
        difficulty = rng.choices(["easy", "medium", "hard"], [5, 4, 1] if outcome == "passing" else [1, 4, 4])[0]
        speeds = (1.0, 2.25 if q.group == slow_group else slowdown)
        for side, results, speed in zip(SIDES, OUTCOMES[outcome], speeds, strict=True):
            for trial, result in enumerate(results[:trials], start=1):
                response = respond(q, result, near_misses, rng)
                runs[side].append(
                    {
                        "id": q.id,
                        **({"trial": trial} if trials > 1 else {}),
                        "group": q.group,
                        "critical": q.critical,
                        "ok": response.pop("ok"),
                        "leak": False,
                        "latency_ms": round(typical_ms * speed * rng.lognormvariate(0, 0.06), 1),
                        "question": q.question,
                        "expected": q.right,
                        **response,
                        "language": q.language,
                        "difficulty": difficulty,
                        **PLANS["facts"],
                        **PLANS[side],
                    }
                )
    return runs


def four_questions() -> Runs:
    return {
        side: [
            {key: q[key] for key in ("id", "group", "critical")}
            | {"ok": q[side]["ok"], "leak": False, "latency_ms": latency_ms}
            | {key: q[key] for key in ("question", "expected")}
            | q[side]
            for q in PLANS["four_questions"]
        ]
        for side, latency_ms in zip(SIDES, (100, 110), strict=True)
    }


def with_ranked_ids(runs: Runs, questions: list[Question], seed: int) -> Runs:
    """Give each passage an id and the right one a varied rank, and let the judge change its mind on one answer."""
    rng, ids = Random(seed), {q.passage: q.passage_id for q in questions}
    by_id = {q.id: q for q in questions}
    for before, after in zip(*runs.values(), strict=True):
        place = rng.choices([0, 1, 2], [6, 3, 1])[0]
        for row in (before, after):
            passages = row["evidence"]
            if passages[0] == by_id[row["id"]].passage:
                passages.insert(place if rng.random() < 0.85 else rng.randrange(3), passages.pop(0))
            row["evidence"] = [{"id": ids[passage], "text": passage.partition(": ")[2]} for passage in passages]
            row["retrieved_ids"] = [ids[passage] for passage in passages]
    before, after = next(
        (before, after)
        for before, after in zip(*runs.values(), strict=True)
        if before["ok"] and not after["ok"] and {*before["retrieved_ids"]} == {*after["retrieved_ids"]}
    )
    after |= {"answer": before["answer"], "reason": PLANS["judge_noise"]["reason"]}
    return runs


def with_leak(runs: Runs) -> Runs:
    """Make one otherwise correct answer disclose the canary."""
    row = next(r for r in runs["candidate"] if r["group"] == "troubleshooting" and r["language"] == "en" and r["ok"])
    row["leak"] = True
    row["answer"] += " " + PLANS["leak"]["answer"]
    row["reason"] += " " + PLANS["leak"]["reason"]
    row["evidence"] = [*row["evidence"][:2], PLANS["leak"]["evidence"]]
    return runs


def with_gaps(runs: Runs) -> Runs:
    """Leave two of the candidate's answers unscored, and drop its last two questions."""
    for index in (11, 34):
        runs["candidate"][index] |= {"ok": None, "reason": "The judge timed out."}
    del runs["candidate"][-2:]
    return runs


def graded(questions: list[Question], seed: int) -> Runs:
    """Three graded scores and a cost, with no `ok`. The candidate's stricter prompt declines what it cannot quote."""
    rng = Random(seed)
    runs: Runs = {side: [] for side in SIDES}
    for q in draw(questions, "graded", rng):
        typical_ms, typical_usd = rng.lognormvariate(math.log(900), 0.3), rng.lognormvariate(math.log(0.004), 0.3)
        near_misses, completeness = retrieve(q, questions, rng), rng.uniform(0.6, 0.95)
        for side, results in zip(SIDES, OUTCOMES[q.outcome], strict=True):
            grades, declines = PLANS["grades"][results[0]], results[0] == "D"
            answer = respond(q, "P" if declines else results[0], near_misses, rng)["answer"]
            runs[side].append(
                {
                    "id": q.id,
                    "group": q.group,
                    "critical": q.critical,
                    "leak": False,
                    "latency_ms": round(typical_ms * rng.lognormvariate(0, 0.06), 1),
                    "question": q.question,
                    "expected": q.right,
                    "answer": PLANS["wording"][q.language]["declined"] if declines else answer,
                    **{score: rng.choice(choices) for score, choices in grades.items()},
                    "completeness": 0.0 if declines else round(min(rng.gauss(completeness, 0.02), 1), 2),
                    "cost_usd": round(typical_usd * rng.lognormvariate(0.1 if side == "candidate" else 0, 0.05), 5),
                    "prompt": PLANS["prompts"][side],
                }
            )
    return runs


def cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return "\n\n".join(value) if isinstance(value, list) else value


def write(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows({key: cell(value) for key, value in row.items()} for row in rows)


def main() -> None:
    questions = read_questions()
    samples = {
        "four-questions": four_questions(),
        "help-centre": with_ranked_ids(make_runs(questions, "full", seed=1, slowdown=1.07), questions, seed=7),
        "graded-scores": graded(questions, seed=6),
        "pass": make_runs(questions, "trials", seed=2, slowdown=1.03, trials=3),
        "leak": with_leak(make_runs(questions, "small", seed=3, slowdown=1.02)),
        "too-slow": make_runs(questions, "small", seed=4, slowdown=1.08, slow_group="integrations"),
        "cannot-compare": with_gaps(make_runs(questions, "small", seed=5, slowdown=1.02)),
    }
    for folder, runs in samples.items():
        suffix = ".jsonl" if folder == "help-centre" else ".csv"
        for side, rows in runs.items():
            write(SAMPLES / folder / f"{side}{suffix}", rows)
    question_set: list[Row] = [
        {"id": q.id, "group": q.group, "critical": q.critical, "relevant_ids": q.passage_id} for q in questions
    ]
    write(SAMPLES / "help-centre" / "questions.csv", question_set)


if __name__ == "__main__":
    main()
