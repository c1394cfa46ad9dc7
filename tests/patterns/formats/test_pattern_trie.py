import random

import pytest

from patterns.engine.pattern_table import compute_suffix_digits, join_pattern
from patterns.formats.libhyphen import prepare_table
from patterns.formats.pattern_file import can_match
from patterns.formats.pattern_trie import find_essential_patterns, measure_preparation


@pytest.mark.parametrize("seed", range(40))
def test_the_arrays_agree_with_a_lookup_of_each_suffix(seed):
    rng = random.Random(seed)
    keys = ["".join(rng.choices("aaabbé.-", k=rng.randint(1, 6))) for _ in range(3 * seed)]
    table = {key: tuple(rng.choices([0, 0, 0, 1, 2, 9], k=len(key) + 1)) for key in keys}
    table |= {key: digits for key, digits in sorted(prepare_table(table).items()) if rng.random() < 0.5}
    patterns = [join_pattern(*item) for item in table.items()]

    required = {key: digits for key, digits in prepare_table(table).items() if can_match(key)}
    present_keys = [key for key in required if table.get(key) == required[key]]
    assert measure_preparation(patterns) == (
        len(required) - len(present_keys),
        sum(any(compute_suffix_digits(table, key, 1)) for key in present_keys),
    )
    assert find_essential_patterns(patterns) == [
        compute_suffix_digits(table, key) != compute_suffix_digits(table, key, 1) for key in table
    ]
