"""Safeguards against removing words because a synced file is mistyped, truncated or unrelated."""

import re

import numpy as np
import regex
from django.utils.translation import gettext as _

from wordlists.core.text.spelling import compute_key
from wordlists.core.text.strings import Strings
from wordlists.formats.options import AmbiguousInputError
from wordlists.formats.word_blocks import WordBlock
from wordlists.importing.parsed_file import ParsedFile
from wordlists.models import FileVersion

# A sync asks if it removes more than a tenth of the words. That count is clamped to this range.
MIN_REMOVAL_TOLERANCE, MAX_REMOVAL_TOLERANCE = 20, 1000


def drop_rejected_words(base_lines: WordBlock, file: ParsedFile) -> WordBlock:
    """Return `base_lines` without the words that `file` has only in rejected lines, so that they stay."""
    if not (base_lines and file.stats.rejected_lines):
        return base_lines
    text = compute_key("\n".join(line.text for line in file.stats.rejected_lines), file.options.language)
    rejected_words = Strings.from_lines(_extract_letters(re.sub(r"[\s;,/]", "\n", text)) + "\n")
    missing_rows = np.flatnonzero(~base_lines.key.is_in(file.words.key))
    is_retained = np.ones(len(base_lines), bool)
    is_retained[missing_rows] = ~base_lines.key[missing_rows].map_lines(_extract_letters).is_in(
        rejected_words
    )
    return base_lines[is_retained]


def _extract_letters(lines: str) -> str:
    return str(regex.sub(r"[^\p{L}\p{M}\n]", "", lines))


def validate_removals(
    file: ParsedFile, previous: FileVersion, removed_keys: Strings, word_count: int
) -> None:
    """Raise `AmbiguousInputError` if `removed_keys` are many, or are the tail of the version `previous`.

    `word_count` is the number of words in that version, and `file` is the new one.
    """
    removed_count = len(removed_keys)
    tolerance = min(max(word_count // 10, MIN_REMOVAL_TOLERANCE), MAX_REMOVAL_TOLERANCE)
    if _is_truncated(file, previous.last_keys, removed_keys):
        message = _(
            "%(file)s: it lacks %(removed)s of the %(total)s words that “%(name)s” had before, "
            "including the last, so it may have been cut off"
        )
    elif removed_count > tolerance or 2 * removed_count > word_count:
        message = _("%(file)s: it lacks %(removed)s of the %(total)s words that “%(name)s” had before")
    else:
        return
    message %= {
        "file": file.name,
        "removed": f"{removed_count:,}",
        "total": f"{word_count:,}",
        "name": previous.name,
    }
    choices = {previous.name: _("Remove them: it is that file's newer version")}
    raise AmbiguousInputError(message, "version_of", choices)


def _is_truncated(file: ParsedFile, last_keys: list[str], removed_keys: Strings) -> bool:
    """Return whether `file` removes both `last_keys` of its previous version, or ends inside the last one."""
    is_removed = Strings.from_items(last_keys).is_in(removed_keys)
    if not (last_keys and is_removed[-1]):
        return False
    final_key = file.last_keys[-1]
    return bool(is_removed.all()) or (last_keys[-1].startswith(final_key) and final_key not in last_keys)
