"""A file's tables in, one validated run out.

`sources.read_sources` is the way in. For each run, it goes through:

- `split`: one side's columns, if the file holds both runs side by side;
- `selection` and `parts`: which sheets and rows belong to the run;
- `columns`: which column holds each field;
- `run`: the fields as arrays, read by `cells`, `flags`, `numbers` and `leaks`.

`problems` then says what is wrong with a run, `withholding` what may be quoted from it, and `contents` what kind of
thing each of its columns holds.
"""
