"""The rules of a Hunspell .aff file: generating a stem's forms, and finding a form's stems.

A form is a stem with at most one prefix and two suffixes. Compounds are not generated.

    SFX A Y 1           the flag A has one suffix rule, which may be combined with a prefix
    SFX A a ou/B ka     in a word that ends in `ka`, replace `a` with `ou`; the result has the flag B
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import webencodings

from hyphsite.errors import InputError

Flags = frozenset[str]
SPECIAL_FLAGS = ("FORBIDDENWORD", "NEEDAFFIX", "PSEUDOROOT", "ONLYINCOMPOUND", "CIRCUMFIX")
BOOLEAN_DIRECTIVES = ("FULLSTRIP", "COMPLEXPREFIXES", "FORBIDWARN")  # they have no argument
# A file with none of these is not an .aff file.
COMMON_DIRECTIVES = {
    *("SET", "LANG", "FLAG", "AF", "TRY", "KEY", "REP", "MAP", "WORDCHARS", "BREAK", "IGNORE"),
    *("ICONV", "OCONV", "PFX", "SFX", "WARN", "KEEPCASE", "NOSUGGEST", "COMPOUNDFLAG", "COMPOUNDRULE"),
    *SPECIAL_FLAGS,
}
CACHE_SIZE = 2**17

_CONDITION_PART = re.compile(r"\[(\^?)([^]]+)\]|(.)")


@dataclass(frozen=True, eq=False)
class Affix:
    """One PFX or SFX rule: where `condition` matches, replace `strip` with `add`."""

    flag: str
    is_prefix: bool
    is_cross_product: bool  # may be combined with an affix at the other end of the word
    strip: str
    add: str
    continuation_flags: Flags  # the flags that the resulting form gains
    condition: re.Pattern[str]
    condition_length: int  # the number of characters that `condition` matches

    def matches(self, word: str) -> bool:
        """Return whether the start (for a prefix) or end of `word` matches both `strip` and `condition`."""
        if self.is_prefix:
            return word.startswith(self.strip) and bool(self.condition.match(word))
        return word.endswith(self.strip) and bool(
            self.condition.match(word, max(len(word) - self.condition_length, 0))
        )


Suffixes = tuple[Affix, ...]
AffixIndex = dict[str, dict[str, list[Affix]]]  # by `add`, and then by `strip`


def parse_affix_encoding(affix_data: bytes, stem_data: bytes = b"") -> str:
    """Return the encoding of the .aff file `affix_data` and its .dic file `stem_data`; "" stands for UTF-8.

    Without a SET directive it is Hunspell's default, ISO 8859-1, unless the text is valid UTF-8.
    """
    if match := re.search(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*SET[ \t]+([!-~]+)", affix_data):
        return match[1].decode().lower().removeprefix("microsoft-").replace("tis620-2533", "tis-620")
    try:
        (stem_data if affix_data and not stem_data.isascii() else affix_data).decode()
    except UnicodeDecodeError:
        return "iso-8859-1"
    return ""


class AffixFile:
    """The directives of an .aff file.

    Affix rules are parsed on demand, because only `Inflector` needs them.
    """

    def __init__(self, data: bytes, encoding: str) -> None:
        self.codec = webencodings.lookup(encoding or "utf-8").codec_info.name
        text = data.decode(self.codec, "surrogateescape").removeprefix("\ufeff")
        self.directives: defaultdict[str, list[list[str]]] = defaultdict(list)  # by directive name
        for line in re.split("[\r\n]", text):
            fields = re.findall("[^ \t]+", line)
            if len(fields) > 1 or (fields and fields[0] in BOOLEAN_DIRECTIVES):
                self.directives[fields[0]].append(fields[1:] or [""])
        if data and COMMON_DIRECTIVES.isdisjoint(self.directives):
            raise InputError("the file given as its .aff file is not a Hunspell affix file")
        # Hunspell's flags are bytes. The Hungarian file, which is otherwise UTF-8, uses arbitrary bytes as
        # flags.
        self.has_byte_flags = self.get_setting("FLAG") != "UTF-8" and bool(re.search("[\udc80-\udcff]", text))
        # Leading zeros are not part of a numeric flag.
        self.flag_pattern = re.compile({"long": "..", "num": "0*([0-9]+)"}.get(self.get_setting("FLAG"), "."))
        self.aliases = {number: fields[0] for number, fields in self.get_table("AF").items()}
        self.parse_flags = cache(self._parse_flags)
        self.special_flags = {name: self.parse_flag(self.get_setting(name)) for name in SPECIAL_FLAGS}
        self.need_affix_flags = frozenset(self.special_flags[name] for name in ("NEEDAFFIX", "PSEUDOROOT"))
        # WARN marks a rare word that is usually a misspelling. FORBIDWARN makes Hunspell reject it.
        warn_flag = self.parse_flag(self.get_setting("WARN")) if "FORBIDWARN" in self.directives else ""
        self.forbidden_flags = frozenset([self.special_flags["FORBIDDENWORD"], warn_flag])

    def get_setting(self, name: str) -> str:
        """Return the first argument of the directive `name`, or "" if the file does not have it."""
        return self.directives[name][0][0] if name in self.directives else ""

    def get_table(self, name: str) -> dict[str, list[str]]:
        """Return the rows of the table `name` by their number, from "1".

        Its first line, the row count, is omitted.
        """
        return {str(number): fields for number, fields in enumerate(self.directives.get(name, [])) if number}

    def _split_flags(self, flag_text: str) -> list[str]:
        if self.has_byte_flags:
            flag_text = flag_text.encode(self.codec, "surrogateescape").decode("latin-1")
        return self.flag_pattern.findall(flag_text)

    def parse_flag(self, flag_text: str) -> str:
        """Return the first flag in `flag_text`, or "" if it has none."""
        return next(iter(self._split_flags(flag_text)), "")

    def _parse_flags(self, flag_text: str) -> Flags:
        """Return the flags in `flag_text`. If the file has AF aliases, a number stands for a set of flags."""
        return frozenset(self._split_flags(self.aliases.get(flag_text.lstrip("0"), flag_text)))

    def build_converter(self, name: str) -> Callable[[str], str]:
        """Return a function that applies the conversion table `name`, or `str` if the table is empty.

        Hunspell applies ICONV to a word before looking it up, and OCONV to a word that it outputs. A `_`
        anchors a pattern at the start or the end of the word, and is a space anywhere else.
        """
        # By pattern, and then by (is anchored at the start, is anchored at the end).
        replacements = defaultdict[str, dict[tuple[bool, bool], str]](dict)
        for fields in self.get_table(name).values():
            if len(fields) > 1 and (source := fields[0].removeprefix("_").removesuffix("_")):
                anchors = fields[0].startswith("_"), fields[0].endswith("_")
                replacements[source.replace("_", " ")][anchors] = fields[1].replace("_", " ")
        pattern = re.compile("|".join(map(re.escape, sorted(replacements, key=len, reverse=True))))

        def convert_word(word: str) -> str:
            converted, offset = "", 0
            while match := pattern.search(word, offset):
                start, end = match.span()
                candidates, is_start, is_end = replacements[match[0]], start == 0, end == len(word)
                for key in (is_start, is_end), (False, is_end), (is_start, False), (False, False):
                    if key in candidates:
                        converted, offset = converted + word[offset:start] + candidates[key], end
                        break
                else:  # Hunspell tries no shorter pattern at this offset
                    converted, offset = converted + word[offset : start + 1], start + 1
            return converted + word[offset:]

        return convert_word if replacements else str

    def iter_affixes(self, only_empty: bool = False) -> Iterator[Affix]:
        """Yield every prefix rule and then every suffix rule. Raise `InputError` for a malformed rule.

        With `only_empty`, only the rules that leave a word unchanged are parsed.
        """
        deletion_table = dict.fromkeys(map(ord, self.get_setting("IGNORE")))
        for directive in "PFX", "SFX":
            remaining_count, is_cross_product = 0, False
            for fields in self.directives.get(directive, []):
                is_header = len(fields) > 2 and fields[1] in ("Y", "N") and fields[2].isdecimal()
                if is_header and (not remaining_count or fields[2] != "0"):
                    remaining_count, is_cross_product = int(fields[2][:9]), fields[1] == "Y"
                elif len(fields) > 2 and remaining_count:
                    remaining_count -= 1
                    flag, strip, affix_text, condition, *_extra_fields = *fields, "."
                    add, _slash, flags = affix_text.partition("/")
                    strip, add = (
                        "" if text == "0" else text.translate(deletion_table) for text in (strip, add)
                    )
                    if only_empty and strip != add:
                        continue
                    yield Affix(
                        self.parse_flag(flag),
                        directive == "PFX",
                        is_cross_product,
                        strip,
                        add,
                        self.parse_flags(flags),
                        *_compile_condition(condition),
                    )
                elif not only_empty:
                    raise InputError(
                        f"its .aff file has an invalid rule: {directive} {ascii(' '.join(fields))[1:-1]}"
                    )


@lru_cache(CACHE_SIZE)
def _compile_condition(condition: str) -> tuple[re.Pattern[str], int]:
    """Return the regular expression for `condition`, and the number of characters that it matches.

    Only `.` and `[…]` are special. There are no ranges: `[a-c]` is a set of three characters.
    """
    parts = [
        f"[{negation}{re.escape(letters)}]" if letters else "." if letter == "." else re.escape(letter)
        for negation, letters, letter in _CONDITION_PART.findall(condition)
    ]
    return re.compile("".join(parts)), len(parts)


class Inflector:
    """Generates a stem's forms (`iter_forms`) and finds a form's stems (`iter_stems`).

    With `only_empty` it has only the rules that leave a word unchanged, so a stem's only form is the stem.
    """

    def __init__(self, affix_file: AffixFile, only_empty: bool = False) -> None:
        if "COMPLEXPREFIXES" in affix_file.directives and not only_empty:
            raise InputError("its .aff file has COMPLEXPREFIXES; forms with two prefixes cannot be made")
        self.special_flags = affix_file.special_flags
        self.need_affix_flags = affix_file.need_affix_flags
        # The minimum length of a word after removing an affix's `strip`.
        self.min_stripped_length = 0 if "FULLSTRIP" in affix_file.directives else 1
        self.affixes_by_flag: dict[tuple[bool, str], list[Affix]] = {}
        self.affix_indexes: dict[bool, AffixIndex] = {True: {}, False: {}}
        self.context_lengths: dict[tuple[bool, str], int] = {}
        for affix in affix_file.iter_affixes(only_empty):
            if self.special_flags["ONLYINCOMPOUND"] not in affix.continuation_flags:
                group = affix.is_prefix, affix.flag
                self.affixes_by_flag.setdefault(group, []).append(affix)
                self.context_lengths[group] = max(
                    self.context_lengths.get(group, 0), affix.condition_length, len(affix.strip) + 1
                )
                affixes_by_strip = self.affix_indexes[affix.is_prefix].setdefault(affix.add, {})
                affixes_by_strip.setdefault(affix.strip, []).append(affix)
        suffixes = (
            affix for group in self.affixes_by_flag.values() for affix in group if not affix.is_prefix
        )
        self.second_suffix_flags = frozenset[str]().union(*{suffix.continuation_flags for suffix in suffixes})
        self.is_valid_combination = lru_cache(CACHE_SIZE)(self._is_valid_combination)
        self.collect_suffix_flags = lru_cache(CACHE_SIZE)(self._collect_suffix_flags)
        self.find_affix_groups = lru_cache(CACHE_SIZE)(self._find_affix_groups)
        self.find_suffix_candidates = lru_cache(CACHE_SIZE)(self._find_suffix_candidates)
        self.find_matching_affixes = lru_cache(CACHE_SIZE)(self._find_matching_affixes)

    def _is_valid_combination(self, flags: Flags, prefix: Affix | None, suffixes: Suffixes) -> bool:
        """Return whether a stem with `flags` may take `prefix` and `suffixes`.

        Their conditions are not checked.
        """
        continuation_flags = frozenset().union(*(suffix.continuation_flags for suffix in suffixes))
        if self.special_flags["ONLYINCOMPOUND"] in flags:
            return False
        if prefix and not (prefix.flag in flags or prefix.flag in continuation_flags):
            return False
        if suffixes and not (
            suffixes[0].flag in flags or (prefix and suffixes[0].flag in prefix.continuation_flags)
        ):
            return False
        if suffixes[1:] and suffixes[1].flag not in suffixes[0].continuation_flags:
            return False
        if prefix and suffixes and not all(affix.is_cross_product for affix in (prefix, *suffixes)):
            return False
        circumfix = self.special_flags["CIRCUMFIX"]
        if (circumfix in continuation_flags) != bool(prefix and circumfix in prefix.continuation_flags):
            return False
        outermost_flags = [affix.continuation_flags for affix in (prefix, *suffixes[-1:]) if affix] or [flags]
        return any(map(self.need_affix_flags.isdisjoint, outermost_flags))

    def _find_affix_groups(self, is_prefix: bool, flags: Flags) -> list[tuple[str, int]]:
        """Return those of `flags` that have prefix (or suffix) rules, each with its context length.

        The context length is the number of characters at the word's edge that determine which rules match.
        """
        return [
            (flag, self.context_lengths[is_prefix, flag])
            for flag in sorted(flags)
            if (is_prefix, flag) in self.context_lengths
        ]

    def _find_matching_affixes(self, is_prefix: bool, flag: str, context: str) -> list[Affix]:
        """Return the affixes of `flag` that apply to a word whose start (or end) is `context`."""
        affixes = (
            self.affixes_by_flag[True, flag] if is_prefix else self.find_suffix_candidates(flag, context[-3:])
        )
        return [affix for affix in affixes if self._can_apply(affix, context)]

    def _find_suffix_candidates(self, flag: str, ending: str) -> list[Affix]:
        """Return the suffixes of `flag` whose `strip` is compatible with `ending`.

        This is a prefilter: a flag may have hundreds of suffixes, and most strip letters that the word lacks.
        """
        return [affix for affix in self.affixes_by_flag[False, flag] if ending.endswith(affix.strip[-3:])]

    def _can_apply(self, affix: Affix, word: str) -> bool:
        return len(word) - len(affix.strip) >= self.min_stripped_length and affix.matches(word)

    def _iter_suffixed_forms(
        self, word: str, flags: Flags, inner_suffixes: Suffixes = ()
    ) -> Iterator[tuple[str, Suffixes]]:
        """Yield each form of `word` with one or two suffixes, together with those suffixes."""
        for flag, context_length in self.find_affix_groups(False, flags):
            for suffix in self.find_matching_affixes(False, flag, word[-context_length:]):
                form = word[: len(word) - len(suffix.strip)] + suffix.add
                yield form, (*inner_suffixes, suffix)
                if suffix.continuation_flags and not inner_suffixes:
                    yield from self._iter_suffixed_forms(form, suffix.continuation_flags, (suffix,))

    def _collect_suffix_flags(self, flags: Flags) -> Flags:
        """Return `flags` and the continuation flags of their prefixes, which may enable further suffixes."""
        return flags.union(
            *(
                prefix.continuation_flags
                for flag, _length in self.find_affix_groups(True, flags)
                for prefix in self.affixes_by_flag[True, flag]
            )
        )

    def iter_forms(self, stem: str, flags: Flags) -> Iterator[str]:
        """Yield the forms of `stem`, which has `flags`. A form may be yielded more than once."""
        is_valid, prefix_groups = self.is_valid_combination, self.find_affix_groups(True, flags)
        unsuffixed: list[tuple[str, Suffixes]] = [(stem, ())]
        for form, suffixes in chain(
            unsuffixed, self._iter_suffixed_forms(stem, self.collect_suffix_flags(flags))
        ):
            if is_valid(flags, None, suffixes):
                yield form
            form_flags = flags
            for suffix in suffixes:
                if suffix.continuation_flags:
                    form_flags = form_flags | suffix.continuation_flags
            for flag, length in (
                prefix_groups if form_flags is flags else self.find_affix_groups(True, form_flags)
            ):
                for prefix in self.find_matching_affixes(True, flag, form[:length]):
                    if is_valid(flags, prefix, suffixes):
                        yield prefix.add + form[len(prefix.strip) :]

    def _iter_affix_bases(self, word: str, is_prefix: bool) -> Iterator[tuple[str, list[Affix]]]:
        """Yield each base that one prefix (or suffix) might turn into `word`, with the candidate affixes."""
        affix_index = self.affix_indexes[is_prefix]
        for offset in range(len(word) + 1):
            add, root = (word[:offset], word[offset:]) if is_prefix else (word[offset:], word[:offset])
            if add in affix_index:
                for strip, affixes in affix_index[add].items():
                    yield strip + root if is_prefix else root + strip, affixes

    def _iter_suffix_analyses(self, word: str, stems: Container[str]) -> Iterator[tuple[str, Suffixes]]:
        """Yield (stem, suffixes) for each derivation of `word` from `stems` with at most two suffixes."""
        if word in stems:
            yield word, ()
        for base, affixes in self._iter_affix_bases(word, False):
            if base in stems:
                yield from ((base, (affix,)) for affix in affixes if self._can_apply(affix, base))
            outer_suffixes = [
                affix
                for affix in affixes
                if affix.flag in self.second_suffix_flags and self._can_apply(affix, base)
            ]
            for stem, inner_suffixes in self._iter_affix_bases(base, False) if outer_suffixes else ():
                if stem in stems:
                    for inner in inner_suffixes:
                        if self._can_apply(inner, stem):
                            yield from (
                                (stem, (inner, outer))
                                for outer in outer_suffixes
                                if outer.flag in inner.continuation_flags
                            )

    def iter_stems(
        self, form: str, flags_by_stem: Mapping[str, Sequence[Flags]]
    ) -> Iterator[tuple[str, Flags]]:
        """Yield each (stem, flags) that generates `form`: the inverse of `iter_forms`.

        `flags_by_stem` has one set of flags for each dictionary line of a stem.
        """
        bases: list[tuple[str, Sequence[Affix | None]]] = [(form, [None])]
        for base, affixes in self._iter_affix_bases(form, True):
            bases.append((base, [affix for affix in affixes if self._can_apply(affix, base)]))
        for base, prefixes in bases:
            for stem, suffixes in self._iter_suffix_analyses(base, flags_by_stem) if prefixes else ():
                for flags in flags_by_stem[stem]:
                    if any(self.is_valid_combination(flags, prefix, suffixes) for prefix in prefixes):
                        yield stem, flags
