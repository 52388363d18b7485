"""Up to 0.118, promptfoo's HTTP and exec providers do not mark an answer that came from the cache."""

import re

from gate.readers.tools.results import Record

NOTICE = (
    "promptfoo up to 0.118 does not mark cached answers of HTTP and exec providers, so those that took under 50 ms "
    "count as cached. If the system is that fast, upgrade promptfoo."
)

_LAST_UNMARKED_VERSION = (0, 118)
_DOES_NOT_MARK = re.compile(r"https?(?:$|:)|exec:")
# The latency of such a row is the time that it took to read the cache.
_SLOWEST_CACHE_READ_MS = 50


def may_be_unmarked(document: Record) -> bool:
    """A file that names no version may be an old one."""
    version = re.match(r"(\d{1,9})\.(\d{1,9})", str((document.get("metadata") or {}).get("promptfooVersion")))
    if version and (int(version[1]), int(version[2])) > _LAST_UNMARKED_VERSION:
        return False
    return (document.get("runtimeOptions") or {}).get("cache") is not False


def looks_cached(result: Record) -> bool:
    response, latency = result.get("response") or {}, result.get("latencyMs")
    if "cached" in response or response.get("output") is None or not isinstance(latency, int | float):
        return False
    provider = (result.get("provider") or {}).get("id") or ""
    return latency < _SLOWEST_CACHE_READ_MS and bool(_DOES_NOT_MARK.match(provider))
