"""The largest input that the gate accepts. Past one of these comes a refusal, never a partial reading."""

MAX_FILE_BYTES = 1024**3
MAX_UNPACKED_BYTES = 1024**3
MAX_POLICY_BYTES = 1024**2
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_NESTING = 32
MAX_GROUPS = 10_000
MAX_NUMBER_LENGTH = 100
MAX_EXPONENT = 100
