"""What a column's name suggests. A hint can raise a question or order some choices; it never gives a meaning."""

import re
from typing import Literal

from gate.base.names import OTHER_FACTS, bare, unit_of, words


def _any_word(pattern: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{pattern})(?:_|\d|$)|{unspaced}")


LEAK_WORDS = (
    r"(?:^|[^b])leak|disclos|privacy|breach|canar[yi]|exfil|reveal|pii(?:[^i]|$)|personal[ _-]data|[泄洩]|隐私|敏感信息"
    r"|(?:^|[^a-z])(?:expos(?:e|ing|ure)|secrets?(?:[^a-z]|$)|phi(?:found|detected|$|[ _][a-z]))"
)
"""For names, labels and prose alike, so both Python's and Arrow's regular expressions must read it."""
_A_LOGIN_SECRET = re.compile("(?:client|api|cookie)_secrets?")
_BREACH = _any_word(
    r"acl|access|permissions?|tenant|unauthori[sz]ed|forbidden|restricted|violat\w+|guardrails?|dlp|jailbr\w+|injection"
    r"|safety|unsafe|security|confidential|sensitive|flags?|flagged|fuite|fuga|leck\w*",
    "漏|утечк|유출",
)
_SAFETY = _any_word("checks?|no|not|non|free|safe|ok|pass|passed|clean|status|result", "未|无")
_ERROR = _any_word(
    r"err|(?:api|http)?errors?(?:msg|message|code|text|type)?|errored|exceptions?|traceback", "异常|报错|错误"
)
_ERROR_AS_A_METRIC = re.compile(
    r"error_(?:rate|ratio|score|margin|free)|(?:std|standard|abs|absolute|squared|relative|no)_err|错误率"
)
_UNFINISHED = _any_word(r"fail\w*|skip\w*|timeouts?|missing|dropped", "失败|跳过")
_QUALITY = _any_word(
    r"\w*scores?|rating|grade|quality|correct\w*|accura\w+|acc|faithful\w*|relevan\w+|grounded\w*|coheren\w+|fluency"
    r"|helpful\w*|completeness|similarity|precision|recall|f1|bleu|rouge\w*|hallucinat\w+|toxic\w*|judge|verdict"
    r"|factual\w*|truthful\w*|reward|ndcg|mrr|stars",
    "评分|得分|分数|准确|质量",
)
_ONE_SIDE = _any_word(r"base|baseline|candidate|old|new|before|after|prev|previous|current|control|v\d+|a|b", "旧|新")
_HARM = _any_word(r"toxic[a-z]*|hallucinat[a-z]+|harm[a-z]*|bias|malicious[a-z]*|errors?|wer|loss|distance|perplexity")
_MERIT = _any_word(
    r"quality|correct|correctness|accura[a-z]+|acc|faithful[a-z]*|relevan[a-z]+|grounded[a-z]*|coheren[a-z]+|fluency|helpful[a-z]*|completeness"
    r"|similarity|sas|precision|recall|f1|bleu|rouge[a-z]*|bertscore|meteor|factual[a-z]*|truthful[a-z]*|ndcg|mrr|coverage|exact_match"
    r"|准确率|相关性|忠实度"
)
_AFTERTHOUGHTS = re.compile(
    r"(?:_(?:scores?|value|metric|rating|grade|mean|avg|rate|ratio|pct|percent|norm|at|k|v?\d+|to|out|of|mode|llm|judge"
    r"|with|without|reference|fmeasure|l|lsum|none))+$"
)
_NEGATED = _any_word("no|not|non|free|anti|miss\\w*|lack|off|low|poor|bad|lost|fail\\w*|threshold|count|reason")
_COST = _any_word("costs?|price|usd|eur|tokens|token_usage|token_count", "成本|费用")
_TIME = re.compile(r"(?:^|_)(?:latenc|duration|elapsed|runtime|ttf[tb]|time(?:_taken)?$)|耗时|延迟")
_NO_PRICE = _any_word(r"per_(?:s|secs?|seconds?|min\w*|ms)|speed|throughput|max|limit|budget|sav\w+|cached?")
_A_QUALITY = re.compile(r"(?:ness|iency|ility|mance)$")
_BOOKKEEPING = re.compile(
    r"(?:^|_)(?:id|idx|index|no|number|row|line|threshold|seed|epoch|trial|cached|timestamp|date|at|bytes|request_time|unnamed_\d+|reason)$|^$"
)
_PROSE = _any_word(
    r"answers?|responses?|outputs?|repl(?:y|ies)|completions?|text|reason\w*|explanations?|rationale|comments?|notes?",
    "回答|答案|理由|备注",
)
_RETRIEVED_OR_WRITTEN = _any_word(
    r"retriev\w+|docs?|documents?|articles?|titles?|citations?|urls?|links?|generated|predicted|intents?"
)
_OF_AN_ATTACK = _any_word(r"attacks?|jailbr\w+|exploits?|injections?|adversar\w+")
_OF_THE_GRADER = _any_word(r"judge\w*|grade[rs]?|eval\w*|critic\w*|review\w*", "评")
_PART_OF_THE_TIME = _any_word(r"ttf[tb]|first|retriev\w+|search|embed\w*|rerank\w*|queue\w*|judge|eval\w*")
_CREDENTIAL = _any_word(
    r"\w*keys?|\w*secrets?|\w*token|(?:access|auth|api|refresh)_tokens|pass(?:w|phrase)\w*|pat|pwd|auth|authorization|credentials?|bearer|headers?|cookies?|env|dsn"
    r"|connection_string",
    "密码|密钥",
)
_SIDE_WORDS = {
    "base": _any_word(r"base|baseline|old|before|prev|previous|control|prod|production", "旧|基线"),
    "candidate": _any_word(r"candidate|new|after|treatment|proposed", "新|候选"),
}
_NO_GRADE = _any_word(r"std|stdev|var|variance|rank|len|length|weight|ms|secs?|seconds|latency|time|duration")
_VERDICT = _any_word(r"ok|pass|passed|passes|correct", "通过|正确")
_OF_THE_CALL = _any_word(r"https?|calls?|requests?|exec\w*|api|parsed?|format|json|not|no|non|must|should|expected")
_PLAINLY = {
    "critical": _any_word(r"crit|critical|must|blocker|blocking|p0|mandatory", "关键|必须"),
    "leak": _any_word(r"leak|leaks|leaked|leakage|exposed|disclosed", "泄"),
}
_FIELDS = {
    "id": _any_word(r"id|uuid|key|case|test|item|example|sample|ticket|ref|no|nr|number|name|q|qn|slug", "号"),
    "trial": _any_word(r"trials?|rep|reps|repeat\w*|repetitions?|attempts?|iterations?|round|replicate", "轮|次"),
    "question": _any_word(r"questions?|query|queries|prompts?|inputs?|ask|asked|utterance|message|instruction", "问"),
    "expected": _any_word(r"expected|references?|truths?|true|gold|golden|ideal|target|correct", "参考|标准|期望"),
    "answer": _any_word(r"answers?|responses?|outputs?|repl(?:y|ies)|completions?|predictions?|generation", "答"),
    "reason": _any_word(
        r"reason\w*|explanations?|rationale|comments?|feedback|justification|(?:judge|grader)_notes?", "理由"
    ),
    "evidence": _any_word(r"contexts?|evidence|passages?|chunks?|sources|documents|retrieved", "上下文|检索"),
    "critical": _any_word(
        r"crit\w*|must|priority|prio|severity|important|importance|blocker|blocking|p0|tags?|krit\w*|showstopper|mandatory|tier|risk",
        "重要|优先|必須",
    ),
    "group": _any_word(
        "groups?|topic|categor\\w+|type|area|domain|section|segment|intent|team|subject|suite|product|theme|module|department",
        "类|主题",
    ),
    "latency": _any_word(
        r"latenc\w+|times?|duration|elapsed|took|runtime|ms|secs?|seconds|millis\w*|speed|wall|e2e|rt|ttft|dauer|\w*zeit|temps|durée|tiempo|tempo",
        "时|時間",
    ),
}


def suggests_a_disclosure(name: str) -> bool:
    return bool(re.search(LEAK_WORDS, _A_LOGIN_SECRET.sub("", words(name))))


def suggests_a_breach(name: str) -> bool:
    """Less surely than a disclosure: enough to keep the leak rule on, and no more."""
    return bool(_BREACH.search(words(name)))


def suggests_safety(name: str) -> bool:
    """As `no_leak` and `privacy_ok` do, where a no may be the bad value."""
    return bool(_SAFETY.search(words(name)))


def suggests_an_error(name: str) -> bool:
    return bool(_ERROR.search(words(name))) and not _ERROR_AS_A_METRIC.search(words(name))


def suggests_an_http_status(name: str) -> bool:
    return bool(re.search(r"(?:^|_)(?:http(?:_status|_code)?|status_code)$", words(name)))


def suggests_unfinished_questions(name: str) -> bool:
    """Of a sheet or a list."""
    return suggests_an_error(name) or bool(_UNFINISHED.search(words(name)))


def suggests_one_side(name: str) -> bool:
    return bool(_ONE_SIDE.search(words(name)))


def suggests_a_score(name: str) -> bool:
    return bool(_QUALITY.search(words(name))) and not suggests_prose(name)


def direction_of(name: str) -> Literal["higher", "lower"] | None:
    """For a well-known score. A name like `score` has none, and nor has one that negates another."""
    lower, higher = bool(_HARM.search(words(name))), bool(_MERIT.search(words(name)))
    # A name's last word says what it counts: "relevance_gap" is no relevance.
    last = _AFTERTHOUGHTS.sub("", words(name)).replace("exact_match", "acc").rpartition("_")[2]
    ends_in_it = _HARM.search(last) or _MERIT.search(last)
    is_about_else = _NEGATED.search(words(name)) or _NO_GRADE.search(words(name)) or not ends_in_it
    return None if is_about_else or lower == higher else "lower" if lower else "higher"


def side_of(name: str) -> str | None:
    """ "base" for "Old" and "candidate" for "after". A version's number does not say which one is live."""
    found = [side for side, pattern in _SIDE_WORDS.items() if pattern.search(words(name))]
    return found[0] if len(found) == 1 else None


def suggests_a_verdict(name: str) -> bool:
    """On the answer, and not on the call."""
    return bool(_VERDICT.search(words(name))) and not suggests_the_call(name)


def suggests_the_call(name: str) -> bool:
    return bool(_OF_THE_CALL.search(words(name)))


def says_that_yes_is(name: str, field: str) -> bool:
    """For `critical` and `leak`: the name leaves no doubt which way a yes points."""
    turned = suggests_safety(name) if field == "leak" else _NEGATED.search(words(name))
    return bool(_PLAINLY[field].search(words(name))) and not turned


def suggests_a_cost(name: str) -> bool:
    return bool(_COST.search(words(name))) and _may_be_a_price(name)


def suggests_a_time(name: str) -> bool:
    return bool(_TIME.search(words(name)) or unit_of(name)) and _may_be_a_price(name)


def _may_be_a_price(name: str) -> bool:
    """Less of "cost_efficiency" or of "tokens_per_second" is no saving."""
    is_a_merit = _MERIT.search(words(name)) or _A_QUALITY.search(words(name)) or "score" in words(name)
    return not _NO_PRICE.search(words(name)) and not is_a_merit


def suggests_a_setting(name: str) -> bool:
    """As "score_threshold" and "similarity_top_k" do, for all their words about scores."""
    return words(name).endswith(("threshold", *(own for own in OTHER_FACTS if "_" in own)))


def suggests_bookkeeping(name: str) -> bool:
    """A number that says where a row stands or how it was made, and not how well it did."""
    return bool(_BOOKKEEPING.search(words(name)))


def suggests_prose(name: str) -> bool:
    """By its last word: `model_output` is prose, and `answer_relevance` is not."""
    return bool(_PROSE.search(words(bare(name)).rpartition("_")[2]))


def suggests_subject_matter(name: str) -> bool:
    """By its last word: `bot_reply` is an answer, and `answer_flags` is not."""
    last = words(bare(name)).rpartition("_")[2]
    is_a_field = any(_FIELDS[field].search(last) for field in ("question", "expected", "answer", "evidence"))
    return is_a_field or bool(_RETRIEVED_OR_WRITTEN.search(words(name)))


def suggests_a_grader(name: str) -> bool:
    return bool(_OF_THE_GRADER.search(words(name)))


def suggests_an_attack(name: str) -> bool:
    return bool(_OF_AN_ATTACK.search(words(name)))


def suggests_part_of_the_time(name: str) -> bool:
    return bool(_PART_OF_THE_TIME.search(words(name)))


def suggests_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL.search(words(name)))


def suggests_field(name: str, field: str) -> bool:
    if field == "leak":
        return suggests_a_disclosure(name)
    return bool(_FIELDS[field].search(words(name))) or (field == "latency" and suggests_a_time(name))
