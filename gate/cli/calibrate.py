"""Write a policy whose limits allow for the noise between reruns of one system.

Give two or more runs of the baseline, with nothing changed between them. Never give a candidate.
Exits with 0 if the policy was written, and with 2 if not.

example:
  gate calibrate baseline.csv rerun.csv --policy policy.toml --output calibrated.toml
"""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from gate.base.display import count, listing, sentence
from gate.base.problems import Problem, merged
from gate.calibration import proposal, words
from gate.calibration.draws import Calibration, calibrate
from gate.calibration.proposal import for_releases, noise_aware, what_is_left_to_say
from gate.cli import flags
from gate.judge.decision import Decision
from gate.judge.engine import decide
from gate.measure.figures import Figures
from gate.policy.changes import differences
from gate.policy.file import to_toml
from gate.policy.model import Policy
from gate.readers.inputs import load_path
from gate.reports.text_report import for_terminal

_Compared = Sequence[tuple[Decision, Figures]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", help="runs of one system; the first is paired with each other"
    )
    parser.add_argument(
        "--output", metavar="FILE", type=Path, required=True, help="write the policy here; it must not exist yet"
    )
    flags.add_questions(parser)
    flags.add_policy(parser)


def run(options: argparse.Namespace) -> int:
    if os.path.lexists(options.output):
        return _refuse([flags.already_exists(options.output)])
    written = flags.written_policy(options)
    policy = flags.with_chosen_rows(written, options)
    decisions = _decisions(options, policy)
    if problems := merged(dict.fromkeys(chain.from_iterable(map(proposal.obstacles, decisions)))):
        return _refuse(chain.from_iterable(map(_to_fix, problems)))
    compared = [(decision, decision.figures) for decision in decisions if decision.figures]
    measured = calibrate([figures.paired for _, figures in compared], policy)
    if doubts := list(_doubts(compared, measured)):
        return _refuse([*doubts, proposal.RERUN])
    proposed = noise_aware(measured)
    subject = f"{len(decisions) + 1} runs of one system, over {count(len(measured.pairs[0]), 'question')}"
    new = for_releases((proposed or measured).policy, written, decisions[0])
    if proposed:
        new = replace(new, reason=f"Calibrated on {subject}.", replaces=written.fingerprint)
    if failure := flags.create_output(options.output, to_toml(new)):
        return _refuse([failure])
    ending = "Commit it, and judge the next candidate by it." if proposed else "Its limits are as they were."
    ending = " ".join(filter(None, [ending, what_is_left_to_say(new, decisions[0])]))
    for line in (
        f"Measured {subject}.",
        *_summary(compared, measured, proposed),
        "",
        f"Wrote {options.output}. {ending}",
    ):
        print(for_terminal(line))
    return 0


def _decisions(options: argparse.Namespace, policy: Policy) -> list[Decision]:
    first, questions = load_path(options.runs[0]), load_path(options.questions) if options.questions else None
    reruns = [load_path(path) for path in options.runs[1:]]
    return [decide(first, rerun, policy, questions) for rerun in reruns] or [decide(first, None, policy, questions)]


def _to_fix(problem: Problem) -> Iterator[str]:
    yield f"- {problem}"
    yield from (f"  {line}" for line in (problem.remedy, *problem.policy_lines.splitlines()))


def _doubts(compared: _Compared, measured: Calibration) -> Iterator[str]:
    for decision, figures in compared:
        if signs := list(proposal.doubts(decision, figures, measured)):
            names = listing([decision.inputs[role].name for role in ("base", "candidate")])
            yield f"{names} look like two different systems: {'; '.join(signs)}."


def _summary(compared: _Compared, measured: Calibration, proposed: Calibration | None) -> Iterator[str]:
    yield words.headline(measured, doubted=False)
    if proposed:
        yield f"The new policy would block it {words.when(proposed)}."
    yield from ("", f"Blocks by chance, in {measured.any_rule.draws:,} draws that swap two runs' answers at random:")
    both = [measured, proposed] if proposed else [measured]
    for name, title in words.rule_titles(both).items():
        rates = (words.rate(calibration, name) for calibration in both)
        yield f"  {title}: {' → '.join(rate if isinstance(rate, str) else words.share(rate) for rate in rates)}"
    if proposed:
        yield from ("", "Changed:")
        yield from (f"  {sentence(change.text)}" for change in differences(measured.policy, proposed.policy))
    yield from ("", words.SMALL_PRINT if proposed else words.NOTHING_TO_WIDEN)
    yield from dict.fromkeys(
        line
        for decision, figures in compared
        for line in (*words.never_noise(decision, figures), *words.unmeasured(decision))
    )


def _refuse(lines: Iterable[str]) -> int:
    print(
        "gate calibrate: no policy was written.",
        *(f"  {for_terminal(line)}" for line in lines),
        sep="\n",
        file=sys.stderr,
    )
    return 2
