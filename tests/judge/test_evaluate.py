import pytest

import gate

RESULT = {"ok": True, "leak": False, "latency_ms": 100}


def row(**changes):
    return {"id": "a", "group": "g", "critical": False, "base": RESULT, "candidate": RESULT} | changes


def timed(before, after):
    return [row(base=RESULT | {"latency_ms": before}, candidate=RESULT | {"latency_ms": after})]


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        *((([], groups, 0), "invalid groups") for groups in ([], "g", {"g"}, ["g", "g"], [" "], [1], [[]])),
        *((([], ["g"], minimum), "invalid minimum") for minimum in (0, True, 1.0, "1")),
        *(((rows, ["g"]), "empty dataset") for rows in ([], (row(),), None)),
        *((([bad], ["g"]), "invalid row schema") for bad in (None, {}, row(extra=1))),
        *(
            (([bad], ["g"]), "invalid identity")
            for bad in (row(id=" "), row(id=7), row(group="G"), row(group=[]), row(critical=0, base=None))
        ),
        (([row(), row()], ["g"]), "invalid identity"),
        *((([row(base=bad)], ["g"]), "invalid result schema") for bad in (None, RESULT | {"extra": 1})),
        (([row(base=RESULT | {"ok": 1}, candidate=None)], ["g"]), "invalid result values"),
        *(
            ((timed(1, bad), ["g"]), "invalid result values")
            for bad in (0, -1, True, "1", None, float("nan"), float("inf"), 10**400)
        ),
        (([row()], ["g", "h"]), "insufficient group coverage"),
        (([row()], ["g"], 2), "insufficient group coverage"),
    ],
)
def test_nothing_is_coerced(arguments, start):
    with pytest.raises(ValueError, match=f"^{start}"):
        gate.evaluate(*arguments)


def test_floats_are_read_as_binary_unless_asked():
    assert gate.evaluate(timed(101, 121.2), ["g"])["reasons"] == ["latency_regression"]
    assert gate.evaluate(timed(101, 121.2), ["g"], read_as="decimal")["publish"] is True


def test_integers_beyond_a_float_stay_exact():
    assert gate.evaluate(timed(5 * 10**17, 6 * 10**17), ["g"])["publish"] is True
    assert gate.evaluate(timed(5 * 10**17, 6 * 10**17 + 1), ["g"])["publish"] is False


def test_ids_and_groups_are_taken_as_they_are():
    failed = RESULT | {"ok": False}
    result = gate.evaluate([row(id=" a", candidate=failed), row(group="G"), row(id="\ud800")], ["g", "G"])
    assert (result["regressions"], result["candidate"]["groups"]) == ([" a"], {"g": 0.5, "G": 1.0})
