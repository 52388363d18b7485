"""Figures and a rule's settings in, an outcome out.

`RULES` holds those that any policy can name, in the order that reasons are given. Rules on scores follow them.
"""

from gate.rules import latency, questions, rates

RULES = {
    rule.name: rule
    for rule in (
        questions.NO_LEAK,
        questions.CRITICAL_REGRESSION,
        rates.MACRO_REGRESSION,
        latency.LATENCY_REGRESSION,
        questions.CRITICAL_FAILURE,
        rates.GROUP_REGRESSION,
        rates.OVERALL_REGRESSION,
        rates.OVERALL_FLOOR,
        latency.LATENCY_CEILING,
        rates.SIGNIFICANT_REGRESSION,
        questions.REGRESSION_COUNT,
    )
}
DEFAULT_RULES = tuple(name for name, rule in RULES.items() if rule.on_by_default)
