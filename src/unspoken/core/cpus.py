"""How many CPUs to use."""

from functools import cache


@cache
def usable_cpus() -> int:
    """Those that this process may really use, given its affinity and its container's quota."""
    from joblib import cpu_count  # slow to import, and a single text needs no second thread

    return int(cpu_count())
