"""The settings of each scorer in an Inspect log: its options, its judge and the task's version."""

import re
from collections.abc import Iterator

from gate.readers.grading import JUDGE, CheckSettings, settings_of
from gate.readers.tools.facts import judge_settings
from gate.readers.tools.results import Record, without

ONLY_SCORER = "score"
"""The first versions had one scorer, whose result has no name."""

_NEEDS_NO_JUDGE = ("includes", "match", "pattern", "answer", "exact", "f1", "choice")
_MODEL_GRADED = ("model_graded_qa", "model_graded_fact")
_JUDGING_ROLE = re.compile(r"grad|judg|scor", re.IGNORECASE)


def scorer_settings(log: Record, name: str) -> CheckSettings:
    spec = log["eval"]
    kind, options = next(((kind, found) for own, kind, found in _scorers(log) if own == name), (name, {}))
    named = {f"option {key}": value for key, value in without(options, "model", "model_role").items()}
    version = str(spec.get("task_version") or 0)
    return settings_of(named | {JUDGE: _judge(spec, kind, options), "scorer": kind, "task_version": version})


def reducer_notices(spec: Record) -> dict[str, str]:
    config = spec.get("config") or {}
    reducers = config.get("epochs_reducer") or []
    others = [name for name in ([reducers] if isinstance(reducers, str) else reducers) if name != "mean"]
    if not others or config.get("epochs") == 1:
        return {}
    named = others[0] if re.fullmatch(r"\w{1,30}", others[0]) else "another reducer"
    return {"other_reducer": f"Inspect combines the epochs by {named}. The gate averages them, so its rates differ."}


def _scorers(log: Record) -> Iterator[tuple[str, str, Record]]:
    """The name in a sample's scores, the scorer's function, and its options."""
    taken: set[str] = set()
    for scorer in log["eval"].get("scorers") or ():
        kind = scorer["name"].rpartition("/")[2]
        # A scorer that is used again is numbered: match, match1, match2.
        name = next(name for n in range(len(taken) + 1) if (name := f"{kind}{n or ''}") not in taken)
        taken.add(name)
        yield name, kind, scorer.get("options") or {}
    # Older logs have the options only beside the totals.
    results = log.get("results") or {}
    for score in results.get("scores") or ():
        name = score.get("scorer") or score["name"]
        yield name, name, score.get("params") or {}
    if only := results.get("scorer"):
        yield ONLY_SCORER, only["name"], only.get("params") or {}


def _judge(spec: Record, kind: str, options: Record) -> object:
    roles = spec.get("model_roles") or {}
    if kind in _NEEDS_NO_JUDGE:
        return None
    if options.get("model"):
        return judge_settings(options["model"])
    role = options.get("model_role", "grader")
    role = role.get("name") if isinstance(role, dict) else role
    if kind in _MODEL_GRADED:
        # With no grader bound, the model under test grades itself.
        return judge_settings(roles.get(role) or spec.get("model"))
    # The log does not say which roles a custom scorer asks.
    return {name: judge_settings(model) for name, model in roles.items() if name == role or _JUDGING_ROLE.search(name)}
