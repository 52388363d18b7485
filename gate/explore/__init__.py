"""Looking into a comparison: lists, slices, latencies and advice. Nothing here changes its verdict."""
