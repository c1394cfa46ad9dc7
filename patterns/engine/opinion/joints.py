"""Finding the joints of compounds and prefixed words from bare words alone.

A gap divides a word into a *head* and a *tail*. It is probably a joint if both are words, if the head often
precedes other words, and if the tail often follows them. So `stand|ort` scores higher than `stan|dort`,
although all four parts are words. A gap's score is the sum of its head's and its tail's.
"""

import numpy as np

from patterns.engine.kernels import CODE_POINT_COUNT, Array
from patterns.engine.opinion.batches import PREFIX, SUFFIX, UNITS_AFTER, UNITS_BEFORE, LetterTable
from patterns.engine.opinion.language import JOINT_SCORE_SCALE, JointTables
from patterns.engine.opinion.units import collect_unit_rows
from patterns.engine.opinion.words import WordArrays

MIN_PART_LENGTH = 3  # A shorter word is a part of too many others by chance.
MIN_COUNTED_LENGTH = 4  # The length of the other part, when the uses of a head or a tail are counted.
SLOTS_PER_WORD = 32
# The weights of a part's length if it is a word, of the logarithm of its uses, and of their share.
HEAD_WEIGHTS, TAIL_WEIGHTS = (0.4, 0.65, 3.7), (0.65, -1.0, 5.0)


def build_joint_tables(words: WordArrays) -> JointTables:
    """Return the scores of the heads and tails of `words`."""
    no_classes = LetterTable(np.zeros(CODE_POINT_COUNT, np.uint8), np.zeros((0, 2), np.uint32))
    heads, tails, head_lengths, tail_lengths = collect_unit_rows(
        no_classes, words, [PREFIX, SUFFIX, UNITS_BEFORE, UNITS_AFTER]
    )
    slot_count = SLOTS_PER_WORD << words.word_count.bit_length()
    heads, tails, tail_lengths = heads & slot_count - 1, tails & slot_count - 1, tail_lengths - 1
    word_ends, word_starts = words.starts[1:], words.starts[:-1] + 1
    # For each slot, the length of the word that has its hash as a head, and as a tail.
    head_words, tail_words = np.zeros((2, slot_count), np.uint8)
    lengths = np.minimum(head_lengths[word_ends], 255) * (head_lengths[word_ends] >= MIN_PART_LENGTH)
    head_words[heads[word_ends]], tail_words[tails[word_starts]] = lengths, lengths
    # A linking letter may follow the first part of a compound.
    is_head_word = head_words[heads] > 0
    follows_word = is_head_word | np.roll(is_head_word, 1) & (head_lengths > MIN_COUNTED_LENGTH)
    is_head = (head_lengths >= MIN_PART_LENGTH - 1) & (tail_lengths >= MIN_COUNTED_LENGTH)
    is_tail = (tail_words[tails] > 0) & (head_lengths >= MIN_COUNTED_LENGTH)
    return JointTables(
        _score_parts(heads[is_head], tail_words[tails[is_head]] > 0, np.minimum(head_words, 5), HEAD_WEIGHTS),
        _score_parts(tails[is_tail], follows_word[is_tail], np.minimum(tail_words, 6), TAIL_WEIGHTS),
    )


def _score_parts(
    slots: Array, is_beside_word: Array, word_lengths: Array, weights: tuple[float, float, float]
) -> Array:
    """Return one of the `JointTables`, from the `slots` of all occurrences of a head or of a tail.

    `is_beside_word` says whether the other part of each occurrence is a word. `word_lengths` has, for each
    slot, the length of the part if it is a word itself, or 0.
    """
    scores = np.zeros(len(word_lengths), np.float32)
    word_slots = np.flatnonzero(word_lengths)
    scores[word_slots] = weights[0] * (word_lengths[word_slots] - (MIN_PART_LENGTH - 1))
    used_slots, use_counts = np.unique(slots[is_beside_word], return_counts=True)
    # One use is not counted, so that a word is no evidence for its own joint.
    shares = (use_counts - 1) / (np.bincount(slots)[used_slots] + 1)
    scores[used_slots] += weights[1] * np.log(use_counts) + weights[2] * shares
    table = np.zeros(len(scores), np.int8)
    scored_slots = np.union1d(word_slots, used_slots)
    quantised_scores = np.rint(JOINT_SCORE_SCALE * scores[scored_slots]).clip(-63, 63)
    table[scored_slots] = 2 * quantised_scores + (word_lengths[scored_slots] > 0)
    return table
