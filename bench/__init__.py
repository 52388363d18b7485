"""The benchmark: `make bench`. Figures are ratios from one run; docs/speed.md has the method."""
