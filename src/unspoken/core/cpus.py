"""How many CPUs to use."""


def usable_cpus() -> int:
    """Those that this process may really use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())
