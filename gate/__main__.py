"""The `gate` process. A short command spends most of its time starting and stopping, so both are trimmed here."""

import gc
import os
import sys
import traceback
from typing import NoReturn

CRASHED = 70


class _WithoutPandas:
    """Arrow imports pandas wherever it is installed, only to ask whether a value is a Series."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line runs without pandas", name=name)


def main() -> NoReturn:
    if sys.argv[1:2] != ["ui"]:
        sys.meta_path.insert(0, _WithoutPandas())
        # No matrices are multiplied, and BLAS threads spin on the cores that read the files.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Each array is used once or twice, too briefly to repay the clearing of a huge page.
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
        gc.disable()
    try:
        from gate import cli

        code = cli.main()
        sys.stdout.flush()
    except Exception:
        # Python would exit with 1, which CI reads as a block.
        traceback.print_exc()
        code = CRASHED
    # Everything is written, and freeing it piece by piece would only take time.
    os._exit(code)


if __name__ == "__main__":
    main()
