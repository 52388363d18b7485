"""Many runs against one baseline: their ranking, their order in time, and which two a folder opens on."""
