"""The Setup page's parts."""
