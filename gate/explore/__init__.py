"""A decision in; lists, slices, latencies and advice out. Nothing here changes its verdict."""
