"""How much a word counts in running text."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_WORD_LENGTH = 5  # Typesetters seldom break a shorter word, so a score on running text omits it.
SHORT_WORD_FACTOR = 0.02  # Review still reaches the commonest short words.


def compute_importance(frequencies: ArrayLike, lengths: ArrayLike) -> NDArray[np.float64]:
    """Return the cost of an error in words with these `frequencies`, and `lengths` in characters.

    It is 1 for a word without a frequency, so in a list without frequencies all words count equally.
    """
    factors = np.where(np.asarray(lengths) < MIN_WORD_LENGTH, SHORT_WORD_FACTOR, 1)
    return np.asarray(1 + np.asarray(frequencies, float) * factors)
