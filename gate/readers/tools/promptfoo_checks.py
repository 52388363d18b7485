"""promptfoo's assertions as checks. Weights and thresholds can pass a test whose leak assertion failed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gate.readers.tools.promptfoo_grading import SET, asks_a_judge, name_of
from gate.readers.tools.results import ERROR, CheckResult, Record, as_outcome, one_check

_SCRIPT_CRASHED = re.compile(
    r"Custom function threw error|(?:Python|Ruby) code execution failed|Webhook error|Scoring function error"
)
# A judge that broke is a plain failure with the error as its reason: always for embeddings, and up to 0.118 for all.
_JUDGE_BROKE = re.compile(
    r"(?:\S+ ){0,2}(?:API|call|response|[Rr]equest|Service|Ollama|Vertex AI) error:"
    r"|Error(?::| parsing output| calling )"
    r"|No output(?:$| found)|No embedding|Embedding not found|Unknown error fetching|Malformed response data"
    r"|Rate limit exceeded|Request timed out|Could not (?:extract JSON|perform remote grading)"
    r"|llm-rubric produced malformed|Invalid (?:category value|select-best verdict)"
    r"|(?:Factuality checker|Model grader) (?:output did not|produced a malformed)|LLM(?: does not propose|-proposed)"
)
# These word every real verdict around its score, so a reason without one is an error, whatever it says.
_STATES_ITS_SCORE = re.compile(r"(?:not-)?(?:similar|classifier|answer-relevance|context-)")
_A_STATED_SCORE = re.compile(
    r"(?:Similarity|Distance|Relevance|Recall|Faithfulness|Context|Classification|Maximum)\b.* -?\d+\.\d+", re.DOTALL
)


def checks_of(result: Record, variables: Record) -> dict[str, CheckResult]:
    """One check for each `metric`, or for each type among the assertions that have none."""
    assertions, grading = (result.get("testCase") or {}).get("assert") or [], result.get("gradingResult") or {}
    found = defaultdict(list)
    for name, outcome in _outcomes(grading, assertions, variables):
        found[name].append(outcome)
    scored = {name: from_score(score) for name, score in (result.get("namedScores") or {}).items()}
    assigned = Counter(filter(None, (name_of(assertion, variables) for assertion in _with_members(assertions))))
    for name, expected in assigned.items():
        # A result that does not name its assertion left only a score, which is its own if nothing shares the name.
        if len(found[name]) < expected:
            is_own = expected == 1 and not is_unscored(grading, assertions)
            found[name].append(scored.get(name, ERROR) if is_own else ERROR)
    return scored | {name: one_check(outcomes) for name, outcomes in found.items()}


def from_score(score: object) -> CheckResult:
    """A score between 0 and 1 does not say whether its assertions passed."""
    return score == 1 if score in (0, 1) else ERROR


def is_unscored(grading: Record, assertions: Sequence[Record] = ()) -> bool:
    """Nothing was checked, which promptfoo calls a pass, or a grader broke, which it calls a failure."""
    return grading.get("reason") == "No assertions" or any(_broke(part, assertions) for part in _with_parts(grading))


def _with_parts(result: Record) -> Iterator[Record]:
    yield result
    for part in filter(None, result.get("componentResults") or ()):
        yield from _with_parts(part)


def _with_members(assertions: Sequence[Record]) -> Iterator[Record]:
    for assertion in assertions:
        yield assertion
        yield from _with_members(assertion.get("assert") or ())


def _broke(result: Record, assertions: Sequence[Record]) -> bool:
    reason = str(result.get("reason"))
    if (result.get("metadata") or {}).get("graderError") or _SCRIPT_CRASHED.match(reason):
        return True
    kind = (result.get("assertion") or {}).get("type") or ""
    if result.get("componentResults") or not asks_a_judge(kind):
        return False
    if _JUDGE_BROKE.match(reason):
        return True
    failed_outright = result.get("pass") is False and result.get("score") == 0
    if kind:
        # not-classifier turns its grader's failure into a pass.
        may_have_broken = failed_outright or kind == "not-classifier"
        return may_have_broken and bool(_STATES_ITS_SCORE.match(kind)) and not _A_STATED_SCORE.match(reason)
    # Up to 0.118, llm-rubric names its assertion on a verdict and not on an error.
    has_rubric = any(assertion.get("type") == "llm-rubric" for assertion in _with_members(assertions))
    return failed_outright and has_rubric and "tokensUsed" in result


def _outcome(result: Record, assertions: Sequence[Record]) -> CheckResult:
    # A set repeats the reason of its last failure, which must not hide an earlier one.
    if not result.get("componentResults") and _broke(result, assertions):
        return ERROR
    # An assertion of weight 0 is always recorded as passed.
    if (result.get("assertion") or {}).get("weight") == 0:
        return from_score(result.get("score"))
    return as_outcome(result.get("pass"))


def _outcomes(grading: Record, assertions: list[Record], variables: Record) -> Iterator[tuple[str, CheckResult]]:
    # Old versions do not name a set in its result; the results are in the order of the test's sets.
    sets = (assertion for assertion in assertions if assertion.get("type") == SET)
    for component in filter(None, grading.get("componentResults") or ()):
        is_set = "componentResults" in component and not component.get("assertion")
        declared = next(sets, {}) if is_set else {}
        set_name = name_of((component.get("metadata") or {}).get("assertionSet") or declared, variables)
        for part in _with_parts(component):
            if name := name_of(part.get("assertion") or {}, variables):
                yield name, _outcome(part, assertions)
            if set_name and part is not component:
                yield set_name, _outcome(part, assertions)
