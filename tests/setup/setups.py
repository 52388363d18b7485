"""A short way to a proposal, and to the verdict under it."""

from dataclasses import replace

from gate.policy.file import parse_policy
from gate.readers.inputs import load_bytes
from gate.setup.choices import policy_of
from gate.setup.layout import Files
from gate.setup.proposal import propose
from gate.setup.surveying import take_survey
from tests.small_runs import as_bytes


def files_of(base, candidate=None, policy=None):
    loaded = load_bytes("base", as_bytes(base)), candidate and load_bytes("candidate", as_bytes(candidate))
    return Files(*loaded, parse_policy(as_bytes(policy or "")), policy_is_given=policy is not None)


def proposed(base, candidate=None, policy=None):
    files = files_of(base, candidate, policy)
    survey = take_survey(files, files.likely_layout)
    return survey, propose(survey)


def roles(setup):
    return {name: use.role for name, use in setup.uses.items() if use.role != "shown"}


def with_uses(setup, **uses):
    return replace(setup, uses={**setup.uses, **uses})


def judged(survey, setup):
    return survey.files.decide(policy_of(survey, setup))


def sheet(**columns):
    """Rows from columns; a text stands for its letters."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def hand_kept(ratings, seconds):
    return [
        {
            "Case #": f"C-{n}",
            "Topic": "Refunds" if n < 2 else "Shipping",
            "Must pass?": "yes" if n == 0 else "",
            "Prompt text": f"How do I do thing {n}?",
            "Bot reply": f"In {seconds} ways, thing {n} is done.",
            "Rating": int(rating),
            "Time taken (s)": seconds + n / 10,
        }
        for n, rating in enumerate(ratings)
    ]


MARCH, APRIL = hand_kept("553444", 1), hand_kept("255555", 2)
