"""Limits the peak memory of a large job."""

import pyarrow as pa


def release_memory() -> None:
    """Return freed memory to the operating system.

    Otherwise thousands of small freed arrays stay resident beside their concatenation: 5% of the peak
    memory of a large import or round.
    """
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # numpy's
