"""The Exactness lab: where the arithmetic decides a verdict.

In come the numbers typed into an experiment, or the decision on the loaded runs. Out go workings (one comparison,
worked out in several ways) as HTML, and an experiment's case as files for `gate check`. No decision is changed.
"""
