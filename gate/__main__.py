"""The `gate` process. A short command spends most of its time starting and stopping, so both are trimmed here."""

import gc
import os
import signal
import sys
import traceback
from typing import NoReturn

CRASHED = 70
CLOSED_PIPE = 141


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
    # Ctrl-C ends the process at once: KeyboardInterrupt would first wait for the threads that read the files.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Python would exit with 1 on any error, which CI reads as a block.
    code = CRASHED
    try:
        code = _run()
    except BrokenPipeError:
        code = CLOSED_PIPE
    except Exception:
        traceback.print_exc()
    finally:
        # Everything is written, and freeing it piece by piece would only take time.
        os._exit(code)


def _run() -> int:
    from gate import cli

    try:
        return cli.main()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
            return 2
        return stop.code or 0
    finally:
        sys.stdout.flush()


if __name__ == "__main__":
    main()
