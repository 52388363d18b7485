"""The policy's keys in plain words. Each reads after "the"."""

LABELS = {
    "groups": "expected groups",
    "min_per_group": "fewest questions in a group",
    "unscored": "treatment of gaps",
    "new_questions": "treatment of new questions",
    "max_gaps": "share of questions that may have gaps",
    "weights": "weight",
    "max_drop": "fall allowed",
    "per_group": "group's own limit",
    "min_rate": "lowest pass rate",
    "max": "regressions allowed",
    "percentile": "percentile",
    "max_ratio": "ratio allowed",
    "max_ms": "most milliseconds",
    "read_as": "reading of numbers",
    "alpha": "significance level",
    "better": "better direction",
    "max_worse": "worsening allowed",
    "group_max_worse": "worsening allowed in a group",
    "floor": "lowest mean",
    "ceiling": "highest mean",
    "pass_mark": "pass mark",
    "question_tolerance": "tolerance for one question",
    "optional": "optional",
    "column": "column",
}


def of_rule(title: str, key: str) -> str:
    return f"the {LABELS[key]} for “{title}”"
