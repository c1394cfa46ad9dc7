"""`hyphsite tune --goal smallest` against correctopt."""

from benchmarks.parts.tune import measure_tuning


def iter_rows():
    yield from measure_tuning("smallest")
