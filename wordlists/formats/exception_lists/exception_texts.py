"""The hyphenations that an exception list gives to its program."""

import re
from collections.abc import Iterator

from wordlists.core.blocks import Entries
from wordlists.core.text.breaks import format_marked_text, parse_marked_text
from wordlists.core.text.spelling import DOTLESS_I_LANGUAGES, get_primary_language, satisfies_minimums
from wordlists.core.text.strings import Strings
from wordlists.formats.writers import EntryBlocks, ExportContext, compute_agreed_texts, expand_case_variants


def compute_exception_texts(entries: Entries, minimums: tuple[int, int]) -> Strings:
    """Return the marked texts of `entries`, without discouraged breaks and those outside `minimums`.

    Several programs take every break of an exception, whatever their own minimums.
    """
    (left, right), texts = minimums, compute_agreed_texts(entries)
    has_kinds = entries.has_value("marked")
    texts = texts.replace_rows(
        has_kinds, Strings.from_items(entry.agreed_marked for entry in entries[has_kinds])
    )
    near_edge = rf"(^|--)[^-]{{0,{left - 1}}}-[^-]|[^-]-[^-]{{0,{right - 1}}}(--|\n)"
    mask = has_kinds | texts.matches_regex(near_edge)
    return texts.replace_rows(mask, Strings.from_items(_limit_breaks(text, minimums) for text in texts[mask]))


def _limit_breaks(marked: str, minimums: tuple[int, int]) -> str:
    spelling, breaks = parse_marked_text(marked)
    return format_marked_text(
        spelling,
        (
            break_
            for break_ in breaks
            if not break_.discouraged
            and satisfies_minimums(spelling[: break_.gap], spelling[break_.gap :], *minimums)
        ),
    )


def iter_literal_texts(blocks: EntryBlocks, context: ExportContext) -> Iterator[Strings]:
    """Yield the exception texts of `blocks` for a program that matches a word's characters literally.

    A word in lower case is also given with a capital, as it starts a sentence, and a word with an apostrophe
    with either form of it.
    """
    has_dotted_capital = get_primary_language(context.language) in DOTLESS_I_LANGUAGES

    def capitalise(match: re.Match[str]) -> str:
        capital = "İ" if match[0] == "i" and has_dotted_capital else match[0].title()
        return capital if len(capital) == 1 else match[0]

    for entries in expand_case_variants(blocks):
        texts = compute_exception_texts(entries, context.minimums)
        # A word that has case variants already has its own hyphenation for the capital.
        is_lower = ~entries.key.is_duplicated() & ~texts.differs(texts.map_lines(str.lower))
        capitalised = texts[is_lower].map_lines(lambda lines: re.sub(r"(?m)^\w", capitalise, lines))
        texts = Strings.concat([texts, capitalised])
        keys = Strings.concat([entries.key, entries.key[is_lower]])
        has_apostrophe = texts.matches_regex("['’]")
        swapped = texts[has_apostrophe].map_lines(lambda lines: lines.translate(str.maketrans("'’", "’'")))
        rows = Strings.concat([keys, keys[has_apostrophe]]).argsort()
        yield Strings.concat([texts, swapped])[rows].deduplicate()
