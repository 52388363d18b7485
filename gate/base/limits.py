"""The largest input that the gate accepts. Past one of these comes a refusal, never a partial reading."""

MAX_FILE_BYTES = 2 * 1024**3
MAX_UNPACKED_BYTES = 1024**3
MAX_POLICY_BYTES = 1024**2
MAX_FOLDER_FILES = 2_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_JSON_VALUES = 30_000_000
MAX_NESTING = 32
MAX_GROUPS = 10_000
MAX_REVIEWS = 1_000_000
MAX_MEASURES = 200
MAX_SCORE = 1e15
MAX_NUMBER_LENGTH = 100
MAX_EXPONENT = 100
MAX_DENOMINATOR = 1_000_000
"""The largest k of a measure such as recall@k, and the most relevant ids of a question whose recall is exact."""
