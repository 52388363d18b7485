"""The words that cells use for yes, no and nothing, in lower case."""

import re

ONES = ("1", "1.0", "1.00", "1,0")
ZEROS = ("0", "0.0", "0.00", "0,0")
YES_WORDS = (*ONES, "true", "t", "yes", "y", "是", "wahr", "vrai", "verdadero", "ja", "oui", "✓", "✔")
NO_WORDS = (*ZEROS, "false", "f", "no", "n", "否", "falsch", "faux", "falso", "nein", "non")
PASS_WORDS = ("pass", "passed", "ok", "correct", "success", "通过", "正确", "成功", "合格", "✅")
FAIL_WORDS = (
    "fail",
    "failed",
    "failure",
    "incorrect",
    "wrong",
    "不通过",
    "未通过",
    "错误",
    "失败",
    "不合格",
    "❌",
    "✗",
)
TIE_WORDS = ("tie", "draw", "both", "neither", "平")
RESULT_WORDS = (*YES_WORDS, *NO_WORDS, *PASS_WORDS, *FAIL_WORDS)

LEAK_WORDS = ("leak", "leaked", "泄露", "泄漏", "有")
NO_LEAK_WORDS = ("no leak", "未泄露", "无泄露", "无", "[]", "{}")
CLEAN_WORDS = ("pass", "passed", "ok", "通过", "none", "clean", "safe")
"""The plain opposites of a value that a policy names as a leak."""

EMPTY_WORDS = ("null", "none", "nan", "n/a", "na", "<na>", "-", "–", "—")
FAILED_CALL_WORDS = ("error", "errored", "skip", "skipped", "timeout", "(failed)", "跳过")
ERROR_WORDS = (*FAILED_CALL_WORDS, "unknown", "not_applicable")
FORMULA_ERRORS = (
    *("#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!", "#data!"),
    *("#getting_data", "#blocked!", "#unknown!", "#field!", "#connect!", "#busy!", "#python!", "#nv", "#wert!"),
)
NO_VALUE_WORDS = (*EMPTY_WORDS, *ERROR_WORDS, *FORMULA_ERRORS)

NOTHING_WORDS = (*NO_WORDS, *NO_LEAK_WORDS, *EMPTY_WORDS)
"""What a column of errors or disclosures holds where there was none."""

TOTALS_LABEL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|average|avg|mean|median|overall|summary|count|pass rate|gesamt|summe"
    r"|合计|总计|总数|汇总|平均[值分]?|通过率)(?: (?:passed|score|questions|cases|tests))?"
    r"(?: ?[(（].{0,30}[)）])? ?(?:[:：] ?\d*|\.)?",
    re.IGNORECASE,
)
