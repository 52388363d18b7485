"""A decision and its views in; out come the markup, words, charts and tables that pages and reports share."""
