"""What people add to a decision: reviews of answers, notes and sign-offs.

One review goes this way, from the reviewer to the page:

1. `queue` says which questions are worth reading, and in which order.
2. `choice` describes the two answers on screen, and turns the reviewer's click into one row for each value.
3. `log` appends those rows to the decision log, an SQLite file whose schema is in `log_file`.
4. `reviewed.under_review` puts the log's rows after those of the project's reviews file, if there is one. It hands
   that one table to `judge.engine.reviewed`, which finds the answers that each row is about, corrects them, and
   judges again. The result is the official decision, which every page and report shows.
5. `log_words` says who changed what, and `causes` counts where reviewers found the fault.

A review that comes in a reviews file joins at step 4, once `readers.reviews_file` has read it. With no log,
`gate check --reviews` takes the file straight to the engine, and needs nothing from this package.
"""
