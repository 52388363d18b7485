"""A link shows everyone the verdict that its sender saw, or says why it cannot."""

import pytest

from gate.policy.file import parse_policy
from gate.setup.carry_over import to_link_text
from tests.browser.team import LINK
from tests.small_runs import PASSING

LOOSE = to_link_text(parse_policy(b'off = ["critical_regression"]\n[rules.macro_regression]\nmax_drop = 0.5'))


@pytest.fixture(autouse=True)
def folder_with_a_policy(team):
    team.write("other.csv", PASSING)
    team.write("policy.toml", 'name = "Ours"')


@pytest.mark.parametrize("policy", ["", "&policy=None%3A+the+default+rules"])
def test_a_link_cannot_loosen_the_folders_policy_quietly(visitor, policy):
    assert "PASS" in visitor.open(f"{LINK}{policy}&setup={LOOSE}").verdict
    assert "policy.toml. Loosened: “Critical questions” switched off" in visitor.banner


def test_the_warning_stands_over_a_ranking_with_no_pair_open(visitor):
    assert "2 passed" in visitor.open(f"runs?baseline=base.csv&setup={LOOSE}").main
    assert "Loosened: “Critical questions” switched off" in visitor.banner


def test_a_link_that_was_cut_short_gives_no_verdict(visitor):
    visitor.open(f"{LINK}&setup={LOOSE[:-3]}")
    assert "No verdict yet. This link carries a setup that cannot be read" in visitor.banner
    assert "BLOCK" in visitor.click("Drop the link's setup").verdict


def test_a_link_cannot_name_a_file_outside_the_folder(team, visitor):
    (team.home / "outside.csv").write_text(PASSING)
    assert "cannot be found" in visitor.open("?baseline=base.csv&candidate=../outside.csv").banner
