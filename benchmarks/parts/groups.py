"""How many decisions clear 80% of cs-ujc's bad and missed queues, with and without groups."""

import json
import tempfile
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from benchmarks.measurement import Row
from benchmarks.parts.database import create_site
from tests.external_resources import require_shared_file

CLEARED_FRACTION = 0.8
READ_QUEUES_SCRIPT = """
import json
from wordlists.models import ReviewItem
from wordlists.review.desk.groups import MAX_ROW_COUNT
items = ReviewItem.objects.filter(reason__in=["bad", "missed"], is_open=True).order_by("-priority", "key")
print(json.dumps([MAX_ROW_COUNT, list(items.values_list("reason", "group", "priority"))]))
"""


def compute_table_sizes(groups, max_row_count):
    """Return the number of words that each decision clears.

    `groups` is in the desk's order, in which the top word opens its group.
    """
    sizes, count_by_group, index_by_group = [], defaultdict(int), {}
    for group in groups:
        if count_by_group[group] % max_row_count == 0:
            index_by_group[group] = len(sizes)
            sizes.append(0)
        count_by_group[group] += 1
        sizes[index_by_group[group]] += 1
    return sizes


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        site = create_site(Path(directory) / "site")
        site.run("import_list", "cs/main", require_shared_file("data/cs-ujc.wlh"), "--language", "cs")
        site.run("retrain", "cs", "--profile", "correctopt")
        max_row_count, review_items = json.loads(site.run_python(READ_QUEUES_SCRIPT))
    group_sizes = compute_table_sizes(
        [(queue, group) for queue, group, _priority in review_items], max_row_count
    )
    # The error detector simulates a linguist who deselects rows. The priority is its support here.
    split_sizes = compute_table_sizes(
        [(queue, group, priority > 0.5) for queue, group, priority in review_items], max_row_count
    )
    sizes_by_strategy = {
        "one word at a time": [1] * len(review_items),
        "whole groups, in the desk's order": group_sizes,
        "groups split by the error detector": split_sizes,
        "whole groups, largest first": sorted(group_sizes, reverse=True),
    }
    for strategy, sizes in sizes_by_strategy.items():
        decision_count = 1 + sum(
            cleared < CLEARED_FRACTION * len(review_items) for cleared in accumulate(sizes)
        )
        yield Row(
            f"{CLEARED_FRACTION:.0%} of {len(review_items):,} words, {strategy}",
            f"{decision_count:,} decisions",
        )
