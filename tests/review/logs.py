"""Writing to a log as a reviewer who has read all that it holds."""

import numpy as np

from gate.explore.question_list import QuestionList
from gate.review import choice
from gate.review.choice import Answer
from gate.review.log import Author
from gate.review.reviewed import under_review

QA = Author("QA")
EVERYTHING = (10**9, 10**9)


def official(log, decision, file=None):
    return under_review(decision, file, log).official


def entries(log, decision):
    return list(under_review(decision, None, log).entries)


def sign_off(log, decision, author, action, reason, seen_leaking=(), **more):
    return log.sign_off(decision, author, action, reason, EVERYTHING, seen_leaking, **more)


def note(log, decision, author, question, cause, text):
    log.review(decision, author, question, [], EVERYTHING, cause=cause, note=text)


def on_screen(reviewed, question, trial=0):
    """The baseline's answer and the candidate's."""
    paired = (reviewed.as_judged.shown or reviewed.official.shown).paired
    number = paired.ids.to_pylist().index(question)
    trials = [int(np.flatnonzero(side.question == number)[trial]) for side in paired.sides]
    return [Answer.at(QuestionList(paired), side, at, reviewed) for side, at in zip(paired.sides, trials, strict=True)]


def choose(log, decision, question, base=(), candidate=(), *, trial=0, author=QA, seen=None, note="", file=None):
    """With no changes, it agrees."""
    reviewed = under_review(decision, file, log)
    changes = list(zip(on_screen(reviewed, question, trial), (dict(base), dict(candidate)), strict=True))
    choice.save(log, reviewed, author, changes, seen or reviewed.seen(question), note=note)
