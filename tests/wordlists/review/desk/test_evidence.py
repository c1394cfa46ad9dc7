import random

import pytest

from wordlists.review.desk.examples import Concordance


@pytest.mark.parametrize("alphabet", ["ab.", "aš.ก𐌰", f"ab{chr(ord('b') - 251 + 2**16)}"])
def test_the_concordance_matches_a_linear_scan(alphabet):
    rng = random.Random(1)
    text = "".join(rng.choices(alphabet, k=400))
    concordance = Concordance(text)
    for size in [2, 3, 4, 6] * 20:
        for letters in "".join(rng.choices(alphabet, k=size)), text[-size:]:
            expected = [index for index in range(len(text)) if text.startswith(letters, index)]
            assert list(concordance.find(letters)) == expected
