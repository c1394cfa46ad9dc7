"""Counting the forms of a Hunspell dictionary's stems without generating them."""

from collections import defaultdict
from functools import lru_cache

from wordlists.formats.affixes import CACHE_SIZE, Affix, Flags, Inflector, Suffixes


class FormCounter:
    """Counts what `Inflector.iter_forms` yields.

    Affixes that differ only in the text that they add are an equivalence class: one member is checked, and
    the result is multiplied by the size of the class.
    """

    def __init__(self, inflector: Inflector) -> None:
        self.inflector = inflector
        self.prefix_context_length = max(
            (length for (is_prefix, _flag), length in inflector.context_lengths.items() if is_prefix),
            default=0,
        )
        self.find_affix_classes = lru_cache(CACHE_SIZE)(self._find_affix_classes)
        self.count_prefix_choices = lru_cache(CACHE_SIZE)(self._count_prefix_choices)

    def count_forms(self, stem: str, flags: Flags) -> int:
        """Return the number of forms of `stem`, which has `flags`, including duplicates."""
        return self._count_derived_forms(stem, flags, (), self.inflector.collect_suffix_flags(flags))

    def _find_affix_classes(self, is_prefix: bool, flag: str, context: str) -> list[list[Affix]]:
        """Return the equivalence classes of the affixes of `flag` that match the word edge `context`."""
        classes = defaultdict[tuple[bool, Flags, int], list[Affix]](list)
        for affix in self.inflector.find_matching_affixes(is_prefix, flag, context):
            classes[affix.is_cross_product, affix.continuation_flags, len(affix.strip)].append(affix)
        return list(classes.values())

    def _count_prefix_choices(self, context: str, flags: Flags, suffixes: Suffixes) -> int:
        """Return the number of valid prefixes, including none, for a word that starts with `context`.

        The word is a stem with `flags` to which `suffixes` have been applied.
        """
        is_valid = self.inflector.is_valid_combination
        form_flags = flags.union(*(suffix.continuation_flags for suffix in suffixes))
        return is_valid(flags, None, suffixes) + sum(
            len(prefixes)
            for flag, length in self.inflector.find_affix_groups(True, form_flags)
            for prefixes in self.find_affix_classes(True, flag, context[:length])
            if is_valid(flags, prefixes[0], suffixes)
        )

    def _count_derived_forms(self, word: str, flags: Flags, suffixes: Suffixes, suffix_flags: Flags) -> int:
        """Return the number of forms of `word`, with or without further suffixes of `suffix_flags`.

        `word` is a stem with `flags` to which `suffixes` have been applied.
        """
        find_groups, context_length = self.inflector.find_affix_groups, self.prefix_context_length
        form_count = self.count_prefix_choices(word[:context_length], flags, suffixes)
        for flag, length in find_groups(False, suffix_flags):
            for members in self.find_affix_classes(False, flag, word[-length:]):
                root, applied = word[: len(word) - len(members[0].strip)], (*suffixes, members[0])
                next_flags = frozenset[str]() if suffixes else members[0].continuation_flags
                if len(root) < context_length or find_groups(False, next_flags):
                    # The added text determines which other affixes match.
                    form_count += sum(
                        self._count_derived_forms(root + suffix.add, flags, applied, next_flags)
                        for suffix in members
                    )
                else:
                    form_count += len(members) * self.count_prefix_choices(
                        root[:context_length], flags, applied
                    )
        return form_count
