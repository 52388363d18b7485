from fractions import Fraction as F

import pytest

from gate.base import display


@pytest.mark.parametrize(
    ("shown", "want"),
    [
        (display.percents(F(5, 6), F(1, 2)), ["83.3%", "50.0%"]),
        (display.percents(F(80001, 100000), F(4, 5)), ["80.001%", "80.000%"]),
        (display.percent(F(9999, 10000)), "99.99%"),
        (display.points(F(-1, 3)), "-33.3 pts"),
        (display.points(F(-1, 10**6)), "-0.0001 pts"),
        (display.points(F(-5001, 100000), F(-1, 20)), "-5.001 pts"),
        (display.points(F(0)), "0.0 pts"),
        (display.ratios(F(121201, 101000), F(6, 5)), ["1.20001x", "1.20000x"]),
        (display.durations(F(100), F("3891.516")), ["100 ms", "3,891.5 ms"]),
        (display.p_value(0.04996), "p = 0.04996"),
        (display.listing(["a", "b", "c", "d", "e"]), "a, b, c and 2 more"),
        (display.listing(["a"]), "a"),
        (display.abridge("region number 27", 9), "regi…r 27"),
        (
            display.abridge_all(["Northwind_Plus_Details", "Northwind_Base_Details"], 12),
            ["…nd_Plus_De…", "…nd_Base_De…"],
        ),
        (display.shorten("one\ntwo three", 8), "one two…"),
    ],
)
def test_numbers_read_plainly_and_never_hide_a_difference(shown, want):
    assert shown == want


def test_long_names_that_differ_in_the_middle_and_at_the_end_stay_apart():
    names = [f"suite/regression/support/{part}/case_with_a_long_identifier_{case}" for part in "01" for case in "01"]
    assert len(set(display.abridge_all(names, 20))) == 4
