"""Finding the letters of a text that no pattern contains."""

from collections.abc import Iterable

from patterns.engine.dic_rules import DicRules
from wordlists.core.text.characters import find_distinct_characters, is_combining, is_letter
from wordlists.core.text.spelling import to_lower


def find_unseen_letters(
    text: str, patterns: Iterable[str], rules: DicRules | None, language: str
) -> list[str]:
    """Return the letters and combining marks of `text` that are in neither `patterns` nor `rules`, sorted.

    They are compared and returned in the lower case of `language`.
    """
    rule_patterns = (*rules.joints, *rules.changes) if rules else ()
    seen_letters = find_distinct_characters("".join([*patterns, *rule_patterns]))
    letters = {to_lower(character, language) for character in find_distinct_characters(text)}
    return sorted(letter for letter in letters - seen_letters if is_letter(letter) or is_combining(letter))
