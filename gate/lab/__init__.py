"""The Exactness lab: where the arithmetic decides a verdict.

In come the numbers typed into an experiment, or the decision on the loaded runs. Out go workings (one comparison,
worked out in several ways) as HTML, and an experiment's case as files for `gate check`. No decision is changed.
"""

from gate.lab import group_average, latency_limit, mean_score, percentile

EXPERIMENTS = (latency_limit.EXPERIMENT, group_average.EXPERIMENT, mean_score.EXPERIMENT, percentile.EXPERIMENT)
