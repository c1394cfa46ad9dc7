"""A word's spelling, its breaks and its key.

A *text* is a word as a `.wlh` file has it: `-` is a break and `--` a real hyphen. A *break* is the number of
characters of the spelling that come before it.

    text      Noord--Hol-land
    spelling  Noord-Holland
    breaks    (9,)
    key       noord-holland

Only this package and the format packages parse a text. `strip_breaks`, `escape_hyphens`, `convert_marks`,
`to_lower` and `compute_key` also accept many words, one per line.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise

HYPHEN = "-"  # a real hyphen, in a spelling
SOFT_HYPHEN = "\u00ad"
DOTLESS_I_LANGUAGES = {"tr", "az", "crh", "gag"}
_ASCII_PUNCTUATION = str.maketrans("‐‑‘’", "--''")
# For each sign of a break, a character that no word has and that `str.lower` ignores as context.
_CASE_IGNORABLE_PLACEHOLDERS = {"-": SOFT_HYPHEN} | {
    sign: chr(code) for code, sign in enumerate("<>=~{/}", 0xE0020)
}


def strip_breaks(text: str) -> str:
    """Return the spelling of `text`: `Noord--Hol-land` gives `Noord-Holland`."""
    return text.replace("--", "\0").replace("-", "").replace("\0", "-")


def escape_hyphens(spelling: str) -> str:
    """Return the text of `spelling` with no breaks: `Noord-Holland` gives `Noord--Holland`."""
    return spelling.replace("-", "--")


def parse_breaks(text: str) -> tuple[int, ...]:
    """Return the breaks of `text`: `do-mi-nus` gives (2, 4)."""
    return tuple(accumulate(map(len, text.replace("--", "\0").split("-")[:-1])))


def insert_breaks(spelling: str, breaks: Iterable[int]) -> str:
    """Return the text of `spelling` with `breaks`: `dominus` and (2, 4) give `do-mi-nus`."""
    spans = pairwise((0, *sorted(breaks), len(spelling)))
    return "-".join(escape_hyphens(spelling[start:end]) for start, end in spans)


def restore_hyphens(text: str, spelling: str) -> str:
    """Turn the breaks of `text` into real hyphens where `spelling` has one.

    `Noord-Hol-land` and `noord-holland` give `Noord--Hol-land`.
    """
    for index in (index for index, letter in enumerate(spelling) if letter == "-"):
        letters, breaks = strip_breaks(text), parse_breaks(text)
        if index in breaks:
            other_breaks = (gap + (gap > index) for gap in breaks if gap != index)
            text = insert_breaks(f"{letters[:index]}-{letters[index:]}", other_breaks)
    return text


def convert_marks(text: str, break_mark: str, hyphen: str = HYPHEN) -> str:
    """Return `text` with `break_mark` for breaks and `hyphen` for real hyphens.

    `Noord--Hol-land` and `=` give `Noord-Hol=land`.
    """
    return text.replace("--", "\0").replace("-", break_mark).replace("\0", hyphen)


def insert_weight_digits(text: str, weights: Mapping[int, int]) -> str:
    """Return `text` with patgen's digits for `weights`, by gap: `do-mi-nus` and {4: 0} give `do-mi-0nus`."""
    spelling, breaks = strip_breaks(text), parse_breaks(text)
    # A word begins after a real hyphen, and a digit there would set the weight of all later words.
    inner_gaps = {gap for gap in weights if is_inner_gap(spelling, gap)}
    return "".join(
        "-" * (gap in breaks)
        + (str(min(weights[gap], 9)) if gap in inner_gaps else "")
        + escape_hyphens(letter)
        for gap, letter in enumerate(spelling)
    )


def split_text_at_hyphens(text: str) -> list[str]:
    """Split `text` at real hyphens.

    TeX treats each part as a word: `Noord--Hol-land` gives `Noord`, `Hol-land`.
    """
    return text.split("--")


def split_spelling_at_hyphens(spelling: str) -> list[str]:
    """Split `spelling` at hyphens: `Noord-Holland` gives `Noord`, `Holland`."""
    return spelling.split("-")


def get_part_at_gap(text: str, gap: int) -> str:
    """Return the part of `text` between real hyphens that contains `gap`.

    `Noord--Hol-land` and 9 give `Hol-land`.
    """
    return split_text_at_hyphens(text)[strip_breaks(text).count("-", 0, gap)]


def is_inner_gap(spelling: str, gap: int) -> bool:
    """Return whether `gap` lies between two characters of `spelling`, neither of which is a real hyphen."""
    return 0 < gap < len(spelling) and "-" not in spelling[gap - 1 : gap + 1]


def satisfies_minimums(head: str, tail: str, left: int, right: int) -> bool:
    """Return whether a break between `head` and `tail` satisfies the minimums `left` and `right`.

    A real hyphen counts as the edge of a word.
    """
    return (
        len(split_spelling_at_hyphens(head)[-1]) >= left and len(split_spelling_at_hyphens(tail)[0]) >= right
    )


def get_primary_language(tag: str) -> str:
    """Return the primary subtag of the language `tag`: `de_CH` and `DE-1901` give `de`."""
    return tag.lower().replace("_", "-").partition("-")[0]


def normalise_apostrophes(text: str) -> str:
    """Replace each typographic apostrophe in `text` with the ASCII one."""
    return text.replace("’", "'")


def unify_punctuation(text: str) -> str:
    """Replace the typographic hyphens and apostrophes of the running `text` with the ASCII ones."""
    return text.translate(_ASCII_PUNCTUATION)


def to_lower(text: str, language: str = "") -> str:
    """Return `text` as it is matched: in the lower case of `language`, with ASCII apostrophes.

    The length is kept.
    """
    if get_primary_language(language) in DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    # str.lower turns İ into two characters, which would shift every later break.
    text = normalise_apostrophes(text.replace("İ", "i"))
    if "Σ" not in text:
        return text.lower()
    # A sigma before a break would be lowered as a final sigma. A real hyphen does end a word.
    for sign, placeholder in _CASE_IGNORABLE_PLACEHOLDERS.items():
        text = text.replace(sign, placeholder)
    text = text.replace(SOFT_HYPHEN * 2, "--").lower()
    for sign, placeholder in _CASE_IGNORABLE_PLACEHOLDERS.items():
        text = text.replace(placeholder, sign)
    return text


def compute_key(text: str, language: str = "") -> str:
    """Return the key that identifies `text` in a list: `STRA-ẞE` and `Stra-ße` both give `straße`."""
    return to_lower(strip_breaks(text), language)


def compute_input_key(spelling: str, language: str = "") -> str:
    """Return the key of a `spelling` from user input, after trimming it and normalising it to NFC."""
    return to_lower(unicodedata.normalize("NFC", spelling.strip().replace("\0", "")), language)
