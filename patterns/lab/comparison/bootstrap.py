"""The paired bootstrap over words: an interval for the difference between two sets' metrics.

Words with equal counts are interchangeable, so a resample is one multinomial draw over the distinct rows. The
words on which the sets agree form a single class with their mean counts. The time therefore depends on how
many distinct rows differ, and not on the number of words.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLE_COUNT, BATCH_SIZE, SEED = 2000, 100, 0
QUANTILES = (0.025, 0.975)
# With fewer, even words that all change in one direction are not significant in a sign test: 2 / 2**5 > 0.05.
MIN_DIFFERING_COUNT = 6
DECIMAL_PLACES = 8  # Rounding removes the floating-point error of the sums, so that no difference gives 0.

Metric = Callable[[Sequence[Any]], float]  # of one set's summed counts
Intervals = dict[str, dict[str, Any]]


def compute_intervals(old: NDArray[Any], new: NDArray[Any], metrics: Mapping[str, Metric]) -> Intervals:
    """Return the 95% interval of the change in each of `metrics`, by name.

    `old` and `new` have a row of counts for each word. An interval has the stored keys `low`, `high`,
    `differing_count` (of words) and `could_be_chance`. A metric in which no word differs is omitted.
    """
    differs = (old != new).any(axis=1)
    if not differs.any():
        return {}
    rows, word_counts = _count_distinct_rows(np.hstack([old[differs], new[differs]]))
    equal_count = len(old) - np.count_nonzero(differs)
    equal_mean = (old.sum(axis=0) - old[differs].sum(axis=0)) / max(equal_count, 1)
    totals = _resample_totals(np.vstack([np.tile(equal_mean, 2), rows]), np.append(equal_count, word_counts))
    intervals = {}
    for name, metric in metrics.items():
        # 1 is added because a word without a good break has an F-score of 0, whatever its errors.
        if differing_count := int(word_counts[_compute_changes(metric, rows + 1) != 0].sum()):
            low, high = np.quantile(_compute_changes(metric, totals), QUANTILES, method="nearest").tolist()
            intervals[name] = {
                "low": low,
                "high": high,
                "differing_count": differing_count,
                "could_be_chance": low <= 0 <= high or differing_count < MIN_DIFFERING_COUNT,
            }
    return intervals


def _count_distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted distinct `rows` and their counts. `np.unique` is far slower on rows."""
    rows = rows[np.lexsort(rows.T)]
    starts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(axis=1)))
    return rows[starts], np.diff(starts, append=len(rows))


def _resample_totals(rows: NDArray[Any], word_counts: NDArray[np.intp]) -> NDArray[Any]:
    """Return the column sums of each resample of the words, of which `word_counts` have each of `rows`."""
    generator, total = np.random.default_rng(SEED), word_counts.sum()
    return np.vstack(
        [
            generator.multinomial(total, word_counts / total, BATCH_SIZE) @ rows
            for _batch in range(RESAMPLE_COUNT // BATCH_SIZE)
        ]
    )


def _compute_changes(metric: Metric, rows: NDArray[Any]) -> NDArray[np.float64]:
    """Return the change in `metric` for each of `rows`, which has the old counts and then the new ones."""
    width = rows.shape[1] // 2
    return np.round([metric(row[width:]) - metric(row[:width]) for row in rows.tolist()], DECIMAL_PLACES)
