import random

import numpy as np
import pytest
from msgspec.structs import replace

from wordlists.core.blocks import Block
from wordlists.core.claim_groups import ClaimGroups
from wordlists.core.claims import ClaimChange, apply_claim_change
from wordlists.core.entries import Entry, Status
from wordlists.core.merge import merge_entry
from wordlists.core.text.spelling import insert_breaks


def generate_change(rng, key, right_margin):
    """Return a random entry for `key`, and a change of the claim of source 1."""
    gaps = rng.choice([[1, 3], [3, 4], [3, len(key) - 2], [3, len(key) - 1]])
    base, incoming, other = (
        Entry(
            key,
            insert_breaks(key, [gap for gap in gaps if rng.random() < 0.5]),
            Status.SOURCED,
            source,
            2,
            margin,
        )
        for source, margin in [(1, 2), (1, 2), (2, right_margin)]
    )
    current = merge_entry(*rng.sample([base, other], 2))
    current = replace(current, frequency=rng.randint(1, 99))
    return current, ClaimChange(
        [base], rng.choice([[incoming], [incoming], []]), [other], frozenset([1]), False
    )


@pytest.mark.parametrize(("right_margin", "overwrite"), [(1, False), (2, False), (3, False), (2, True)])
def test_merging_in_groups_equals_merging_each_word(right_margin, overwrite):
    rng = random.Random(right_margin)
    keys = sorted({"".join(rng.choices("abčdefg", k=rng.randint(7, 10))) for _ in range(1500)})
    entries, changes = zip(*(generate_change(rng, key, right_margin) for key in keys), strict=True)
    expected = [
        apply_claim_change(entry, change, overwrite=overwrite)
        for entry, change in zip(entries, changes, strict=True)
    ]
    claims = (
        Block.from_items((claim for change in changes for claim in change[index]), Entry)
        for index in range(3)
    )
    groups = ClaimGroups(Block.from_items(entries, Entry), *claims, np.zeros(len(keys), bool))
    assert groups.merge_rows(lambda rows: [expected[row] for row in rows]).tolist() == expected
    assert len(groups.example_rows) < len(keys) / 2
