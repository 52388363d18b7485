"""The names of the fields and of the facts about a run, and the column names that stand for them without a mapping."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

FLAG_FIELDS = ("critical", "ok", "leak")
TEXT_FIELDS = ("question", "expected", "user", "answer", "reason", "evidence")
RETRIEVAL_FIELDS = ("retrieved", "relevant")
FIELDS = ("id", "group", *FLAG_FIELDS, "latency", "trial", *TEXT_FIELDS, *RETRIEVAL_FIELDS)
QUESTION_FIELDS = ("id", "group", "critical", "question", "expected", "user", "relevant")

FROZEN_CONDITIONS = (
    "dataset_version",
    "evidence_version",
    "rubric_version",
    "judge_version",
    "judge_model",
    "latency_conditions",
    "test_params",
)
TIME_FACTS = ("timestamp", "created", "created_at", "date", "run_date")
OTHER_FACTS = (
    *("model", "model_id", "model_name", "provider", "index", "retriever", "reranker", "embedding", "chunk_size"),
    *("prompt", "prompt_version", "sampling", "temperature", "top_k", "top_p", "commit", *TIME_FACTS),
    *("embedding_model", "chunk_overlap", "prompt_template", "max_tokens", "seed", "reasoning_effort"),
    *("tool", "dataset", "task", "task_version"),
)

# `status`, `result` and `score` are left out of `ok`: they often describe the call and not the answer.
_ALIASES = {
    "id": "question_id case_id test_id test_case_id sample_id item_id query_id qid 编号 题号 问题编号 题目编号 问题_id",
    "group": "category group_name business_group 分组 组别 类别 分类 业务分组",
    "critical": "is_critical 关键 关键题 是否关键 是否关键题 关键问题",
    "ok": "passed pass is_ok is_pass is_passed pass_fail success correct is_correct 通过 是否通过 正确 是否正确",
    "leak": "leaked is_leak has_leak is_leaked 泄露 泄漏 是否泄露 是否泄漏",
    "trial": "epoch repeat repeat_index trial_id 轮次 试次",
    "question": "questions query user_input input question_text 问题 题目",
    "expected": "expected_answer expected_output reference ground_truth truth target 标准答案 参考答案 期望答案",
    "user": "user_id role 用户",
    "answer": "response output actual_output 回答 答案 模型回答",
    "reason": "grader_reason explanation 理由 原因 评分理由",
    "evidence": "context contexts retrieved_contexts retrieval_context 证据 上下文 检索结果",
}
_FIELD_OF_ALIAS = {
    alias.replace("_", ""): field for field, aliases in _ALIASES.items() for alias in (field, *aliases.split())
}
# A bare "relevant" or "retrieved" is often a grade or a count, so these two fields do not go by their own names.
_FIELD_OF_ALIAS |= {"retrievedids": "retrieved", "goldids": "relevant", "relevantids": "relevant"}
_SIDE_MARKS = {"base": "baseline|base|基线", "candidate": "candidate|候选"}
OF_NEITHER_RUN = " (neither run)"
"""Added to the name of a result that a file of both runs gives to neither."""
SIDES = tuple(_SIDE_MARKS)
ROLE_WORDS = {"base": "baseline", "candidate": "candidate", "both": "both", "questions": "questions"}
"""The code says "base", as the Python interface and the JSON report do. People read and write "baseline"."""
_LATENCY_STEMS = ("latency", "response_time", "elapsed", "elapsed_time", "duration", "延迟", "时延", "耗时", "响应时间")
UNIT_WORDS = {
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds", "毫秒"), "ms"),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒"), "s"),
    **dict.fromkeys(("us", "μs", "µs", "micros", "microsecond", "microseconds", "微秒"), "us"),
}
_NAMESPACE = re.compile(r"^(?:(?:testCase|metadata|inputs|outputs|vars|doc|properties)\.)+")


def fold(text: str) -> str:
    """A group's identity: letter case, spacing and Unicode form don't count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=4096)  # Saves a fifth of deciding on 200 columns that a policy lists.
def words(name: str) -> str:
    """A header as lower-case words: "Latency (ms)" and "latencyMs" are both "latency_ms"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[\u4e00-\u9fff])(?=[A-Za-z]|[毫微]秒)", " ", name)
    return "_".join(re.findall(r"[^\W_]+", fold(spaced)))


def bare(name: str) -> str:
    """The name without the place where a tool keeps its user's fields: "topic" for "metadata.topic"."""
    return _NAMESPACE.sub("", name)


def unit_of(name: str) -> str | None:
    stem, _, last = words(name).rpartition("_")
    return UNIT_WORDS.get(last) if stem else None


def field_of(name: str) -> str | None:
    """The field that a column of this name holds, if the name is an obvious one."""
    return _field_of(name) if len(name) <= 100 else None


@lru_cache(maxsize=4096)  # Saves a tenth of deciding on 200 columns.
def _field_of(name: str) -> str | None:
    key = words(bare(name))
    stem = key.rpartition("_")[0].removesuffix("_in") if unit_of(name) else key
    return "latency" if stem in _LATENCY_STEMS else _FIELD_OF_ALIAS.get(key.replace("_", ""))


def fact_name(name: str) -> str | None:
    """The fact about the run that a column or setting of this name holds, as the gate spells it."""
    path = bare(name).removeprefix("run.")
    head, dot, rest = path.partition(".")
    if words(head) in (*FROZEN_CONDITIONS, *OTHER_FACTS):
        return words(head) + dot + rest
    return path if is_frozen(path) else None


def frozen_condition(name: str) -> str | None:
    """At any depth: "config.dataset_version" and "judge.model" each hold one."""
    steps = list(map(words, name.split(".")))
    spellings = (*steps, *map("_".join, pairwise(steps)))
    return next((spelling for spelling in spellings if spelling in FROZEN_CONDITIONS), None)


def is_frozen(name: str) -> bool:
    return frozen_condition(name) is not None


def is_known_fact(name: str) -> bool:
    """By the last step of its name: "config.seed" is one, and "retriever.recall" is not."""
    return words(name.rpartition(".")[2]) in OTHER_FACTS or is_frozen(name)


def is_documented_name(name: str, field: str) -> bool:
    """Whether this is the field's documented name, which outranks its aliases."""
    documented = ("latency_ms", "latency_s", "latency_us") if field == "latency" else (field,)
    return words(bare(name)) in documented


def is_among(name: str, listed: Iterable[str]) -> bool:
    """Whether a policy's list names this column or sheet, or the object that holds it, in any case and spacing."""
    steps = name.split(".")
    spellings = {words(".".join(steps[: end + 1])) for end in range(len(steps))} | {words(bare(name))}
    return any(entry == name or (words(entry) and words(entry) in spellings) for entry in listed)


def unmarked(name: str, side: str) -> str | None:
    """In a paired file: "ok" for "base_ok", "Baseline OK", "baseOk", "base.ok" and "ok (baseline)"."""
    mark = f"(?i:{_SIDE_MARKS[side]})"
    match = re.fullmatch(rf"{mark}(?:[ _.:-]+|(?<=[a-z])(?=[A-Z]))(.+)|(.+?)[ _.(-]+{mark}\)?", name)
    return match[1] or match[2] if match else None
