"""A reference model of each operation on one word, in sets of gaps. It shares no code with the product."""

import re
import unicodedata
from dataclasses import dataclass, replace

BARE, PREDICTED, SOURCED, REVIEWED, EXCLUDED = "bare", "predicted", "sourced", "reviewed", "excluded"
STATUS_PRECEDENCE = [BARE, PREDICTED, SOURCED, REVIEWED, EXCLUDED]


def compute_gaps(spelling, left=1, right=1):
    """Return the gaps of `spelling` inside the margins. Each side of a real hyphen has its own margins."""
    part_spans = [part.span() for part in re.finditer("[^-]+", spelling)]
    inner_gaps = [gap for start, end in part_spans for gap in range(start + left, end - right + 1)]
    return frozenset(gap for gap in inner_gaps if not unicodedata.combining(spelling[gap]))


def format_word(spelling, breaks):
    return "".join("-" * (gap in breaks or letter == "-") + letter for gap, letter in enumerate(spelling))


def parse_break_gaps(text):
    """Return the gaps at which the hyphenated `text` has breaks."""
    text = text.replace("--", "=")
    return frozenset(
        index - text.count("-", 0, index) for index, character in enumerate(text) if character == "-"
    )


@dataclass(frozen=True)
class Claim:
    breaks: frozenset = frozenset()
    covered_gaps: frozenset = frozenset()  # the gaps inside its margins

    @property
    def non_breaks(self):
        return self.covered_gaps - self.breaks

    def contradicts(self, other):
        return bool(self.breaks & other.non_breaks or self.non_breaks & other.breaks)


@dataclass(frozen=True)
class ModelWord:
    spelling: str
    status: str = BARE
    claim: Claim = Claim()
    conflicts: frozenset = frozenset()
    variants: frozenset = frozenset()  # sets of breaks

    @property
    def verdict(self):
        return (self.status,) if self.status == EXCLUDED else (self.status, self.claim.breaks, self.variants)

    @property
    def conflicting_gaps(self):
        return find_conflicting_gaps([self.claim, *self.conflicts])

    @property
    def exported_text(self):
        omitted_gaps = frozenset() if self.status == REVIEWED else self.conflicting_gaps
        return format_word(self.spelling, self.claim.breaks - omitted_gaps)


def find_conflicting_gaps(claims):
    return frozenset(gap for first in claims for second in claims for gap in first.breaks & second.non_breaks)


def convert_entry(entry):
    """Convert the stored `entry` to a `ModelWord`."""
    spelling = re.sub("-(-?)", r"\1", entry.text)

    def build_claim(hyphenation):
        return Claim(
            parse_break_gaps(hyphenation.text),
            compute_gaps(spelling, hyphenation.left_margin, hyphenation.right_margin),
        )

    status = entry.status.name.lower()
    if status == BARE:
        return ModelWord(spelling)
    return ModelWord(
        spelling,
        status,
        build_claim(entry),
        frozenset(map(build_claim, entry.conflicting_hyphenations)),
        frozenset(map(parse_break_gaps, entry.variants)),
    )


def apply_import(word, status, claim, overwrite):
    if status == BARE or word.status == EXCLUDED:
        return word
    if word.status in (BARE, PREDICTED):
        return ModelWord(word.spelling, status, claim)
    if status == PREDICTED:
        return word
    accepted_claims = [word.claim, *(Claim(breaks, word.claim.covered_gaps) for breaks in word.variants)]
    if all(map(claim.contradicts, accepted_claims)):
        return (
            ModelWord(word.spelling, SOURCED, claim)
            if overwrite
            else replace(word, conflicts=word.conflicts | {claim})
        )
    if word.status == SOURCED:
        word = replace(
            word, claim=Claim(word.claim.breaks | claim.breaks, word.claim.covered_gaps | claim.covered_gaps)
        )
    return replace(word, conflicts=frozenset()) if overwrite else word


def compute_verdict(hyphenations):
    """Return the verdict for `hyphenations`: none excludes the word, and two make it ambiguous."""
    if not hyphenations:
        return (EXCLUDED,)
    return (
        REVIEWED,
        frozenset.intersection(*hyphenations),
        frozenset(hyphenations if len(hyphenations) > 1 else ()),
    )


def set_pair_break(breaks, spelling, pair, has_break):
    """Return `breaks` with a break added (`has_break`) or removed wherever the two letters of `pair` meet."""
    pair_gaps = {gap for gap in compute_gaps(spelling) if spelling.lower()[gap - 1 : gap + 1] == pair}
    return breaks | pair_gaps if has_break else breaks - pair_gaps


def apply_pair_rule(word, pair, has_break, reviewed_too):
    breaks = set_pair_break(word.claim.breaks, word.spelling, pair, has_break)
    variants = frozenset(set_pair_break(variant, word.spelling, pair, has_break) for variant in word.variants)
    is_unchanged = (breaks, variants) == (word.claim.breaks, word.variants)
    if word.status not in (PREDICTED, SOURCED, reviewed_too and REVIEWED) or is_unchanged:
        return word
    variants = variants if len(variants) > 1 else frozenset()
    word = replace(word, claim=replace(word.claim, breaks=breaks), variants=variants)
    return word if word.conflicting_gaps else replace(word, conflicts=frozenset())


def select_highest_status(words):
    """Return those of `words`, one key's entries in the training lists, that have the highest status."""
    max_precedence = max(STATUS_PRECEDENCE.index(word.status) for word in words)
    return [word for word in words if word.status == STATUS_PRECEDENCE[max_precedence]]


def compute_training_labels(words):
    """Return the largest sets of breaks and of non-breaks that `words` may contribute to training."""
    claims = [word.claim for word in words]
    claims += [conflict for word in words if word.status != REVIEWED for conflict in word.conflicts]
    breaks, non_breaks = (
        {gap for claim in claims for gap in getattr(claim, attribute)}
        for attribute in ("breaks", "non_breaks")
    )
    return breaks - non_breaks, non_breaks - breaks
