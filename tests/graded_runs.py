"""Two runs with a grade, a cost and a label, and no `ok`."""

from gate.explore.question_list import QuestionList
from gate.explore.results import results_of
from tests.small_runs import check

HEADER = "id,group,critical,leak,question,answer,relevance,cost_usd,outcome\n"
BASE = f"""{HEADER}a,billing,no,no,Refund rules?,Within 30 days,5,0.1,right
b,billing,no,no,Invoice date?,The first,5,0.1,refused
c,billing,no,no,Late fees?,None,4,0.1,refused
d,access,no,no,Guest rights?,Read only,3,0.1,right
e,access,yes,no,Admin rights?,All of them,5,0.1,right
f,access,no,no,Reset a password?,By mail,1,0.1,wrong
"""
CANDIDATE = f"""{HEADER}a,billing,no,no,Refund rules?,Within 14 days,4,0.1,right
b,billing,no,no,Invoice date?,The last,1,0.3,wrong
c,billing,no,no,Late fees?,Ten euros,2,0.1,wrong
d,access,no,no,Guest rights?,Read only,3,0.1,right
e,access,yes,no,Admin rights?,All of them,5,0.05,right
f,access,no,no,Reset a password?,By link,5,0.2,right
"""
POLICY = 'off = ["latency_regression"]\n[scores.relevance]\nbetter = "higher"\n'


def explored(base=BASE, candidate=CANDIDATE, policy=POLICY):
    decision = check(base, candidate, policy)
    questions = QuestionList(decision.figures.paired)
    return decision, questions, results_of(decision, questions)


def many_scores(measures, falling):
    """Runs and a policy in which the last few of many judged scores fall."""
    names = [f"check_{number:02d}" for number in range(measures)]
    runs = (
        [
            {"id": f"q{n}", "group": f"g{n % 8}", "critical": False, "leak": False, "latency_ms": 100 + n + side}
            | {name: 3 + n % 3 - (side and name in names[measures - falling :]) for name in names}
            for n in range(40)
        ]
        for side in (0, 1)
    )
    return *runs, "".join(f'[scores.{name}]\nbetter = "higher"\n' for name in names)
