"""The script that a team would write for itself: the four default rules in plain pandas."""

import sys

import pandas as pd


def read(path: str) -> pd.DataFrame:
    if path.endswith(".jsonl"):
        return pd.read_json(path, lines=True, engine="pyarrow")
    if path.endswith((".csv", ".gz")):
        return pd.read_csv(path, engine="pyarrow")
    if path.endswith(".xlsx"):
        return pd.read_excel(path, engine="calamine")
    return pd.read_parquet(path) if path.endswith(".parquet") else pd.read_json(path)


base, candidate = map(read, sys.argv[1:3])
keys = ["id", "trial"] if "trial" in base else ["id"]
both = base.merge(candidate, on=keys, validate="one_to_one", suffixes=("", "_new"))
assert len(both) == len(base) == len(candidate)
scores = both
if "trial" in base:
    scores = both.groupby(["id", "group", "critical"], as_index=False)[["ok", "ok_new"]].mean()
macro = scores.groupby("group")[["ok", "ok_new"]].mean().mean()
p95 = both[["latency_ms", "latency_ms_new"]].quantile(0.95, interpolation="higher")
blocked = (
    both["leak_new"].any()
    or (scores["critical"] & (scores["ok_new"] < scores["ok"])).any()
    or macro["ok_new"] < macro["ok"]
    or p95["latency_ms_new"] > 1.2 * p95["latency_ms"]
)
sys.exit(1 if blocked else 0)
