"""Finding the words of which a typed hyphenation may be the printed form: `asszony` for `asz-szony`.

The letters alone cannot tell, since `kulcs-cso-mó` is spelt `kulcscsomó`.
"""

import re
from itertools import combinations

from wordlists.core.text.breaks import parse_marked_text
from wordlists.core.text.printed_forms import infer_spelling_changes

MAX_CHANGE_COUNT = 5  # per word; each doubles the number of candidates

# A regex for language tags, a regex for the printed letters with `|` at the break, and the unbroken letters.
_REVERSE_CHANGES = [
    ("hu", r"(?=(dzs|[cz]s|[ds]z|[glnt]y)\|\1)(\w)\w+\|", r"\2"),
    ("sv|no|nb|nn|de(?!.*1996)", r"(?<=(\w))\1\|(?=\1)", ""),
    ("de(?!.*1996)", r"k\|(?=k)", "c"),
    ("ca", r"(?<=l)\|(?=l)", "·"),
    ("nl", r"(?<=([aou]))\|(?=tje)", r"\1"),
    ("nl", r"é\|(?=tje)", "ee"),
    ("nl", r"(?<=i)\|(?=tje)", "e"),
    ("nl", r"(?<=y)\|(?=tje)", "'"),
    ("nl|af|fy", r"(?<=[aeio])\|e", "ë"),
    ("nl|af|fy", r"(?<=o)\|o", "ö"),
    ("nl|af|fy|ca", r"(?<=[aeou])\|i", "ï"),
    ("nl|af|fy|ca", r"(?<=[aeou])\|u", "ü"),
    *(("el", rf"(?<=[αεου])\|{old}", new) for old, new in zip("ιυίύ", "ϊϋΐΰ", strict=True)),
]


def find_unbroken_words(text: str, language: str) -> list[str]:
    """Return the marked texts with spelling changes that `language` prints as `text`, most changes first.

    The result is empty if the marked text `text` states a spelling change itself.
    """
    spelling, breaks = parse_marked_text(text)
    if any(break_.change for break_ in breaks):
        return []
    gaps = {break_.gap for break_ in breaks}
    letters = "".join("|" * (index in gaps) + letter for index, letter in enumerate(spelling))
    changes = sorted(
        (match.start(), match.end(), match.expand(unbroken))
        for languages, printed, unbroken in _REVERSE_CHANGES
        if re.match(rf"({languages})(\b|_)", language.lower())
        for match in re.finditer(printed, letters, re.IGNORECASE)
    )[:MAX_CHANGE_COUNT]
    candidates = (
        infer_spelling_changes(_apply_changes(letters, subset), text, language)
        for count in range(len(changes), 0, -1)
        for subset in combinations(changes, count)
    )
    return list(dict.fromkeys(filter(None, candidates)))


def _apply_changes(letters: str, changes: tuple[tuple[int, int, str], ...]) -> str:
    """Return the spelling that results from replacing each (start, end, new) of `changes` in `letters`."""
    is_upper = letters.isupper()
    for start, end, new in reversed(changes):
        letters = letters[:start] + (new.upper() if is_upper else new) + letters[end:]
    return letters.replace("|", "")
