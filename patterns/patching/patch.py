"""Patching a base file: `pattern_search` finds the additions, and this module applies and verifies them."""

from collections.abc import Callable
from dataclasses import dataclass

from hyphsite.errors import InputError
from patterns.engine.corpus import encode
from patterns.engine.dic_rules import get_libhyphen_rules
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.opinion.model import NO_PRIORS, Priors
from patterns.engine.patch_result import PatchResult, WrongWord
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.edits import Edit
from patterns.formats.libhyphen import UNPREPARED_NOTE
from patterns.patching.dic_overrides import override_skipped_matches, override_wrong_parts
from patterns.patching.pattern_search import find_additions
from patterns.patching.words import HyphenatedWords
from wordlists.core.text.spelling import escape_hyphens, strip_breaks

MAX_WRONG_WORD_COUNT = 20_000  # Per call of `patch_file`.
MAX_PASS_COUNT = 5


@dataclass(frozen=True, kw_only=True)
class FilePatchResult(PatchResult):
    """A `PatchResult` with the patched file.

    Its `wrong_words` are the corrections that the patch changed, with the new hyphenation as `expected`.
    """

    file: EditablePatternFile
    additions: Edit  # The result of the pattern search, without the whole-word patterns of later steps.
    old_hyphenator: Hyphenator
    new_hyphenator: Hyphenator
    regressed_words: list[str]  # Protected words that conflict with a correction on a side of a real hyphen.

    @property
    def fixed_words(self) -> list[tuple[str, str]]:
        """The old and the new hyphenation of each of `wrong_words`."""
        return [(word.actual, word.expected) for word in self.wrong_words]


def build_hyphenator(file: EditablePatternFile, minimums: tuple[int, int]) -> Hyphenator:
    """Return a hyphenator for the contents and the language of `file`."""
    return file.contents.build_hyphenator(minimums, file.language)


def patch_file(
    file: EditablePatternFile,
    corrections: HyphenatedWords,
    protected: HyphenatedWords,
    vocabulary: str,
    minimums: tuple[int, int],
    is_allowed: Callable[[str], bool] = lambda letters: True,
    *,
    priors: Priors = NO_PRIORS,
) -> FilePatchResult:
    """Add lines to `file` so that it hyphenates `corrections` as listed, without new errors in `protected`.

    `vocabulary` has one lower-case spelling per line. `protected` and `corrections` must have no word in
    common. `is_allowed(letters)` can exclude patterns. With a lexicon in `priors`, the model judges the
    effect on its words. Raises InputError if more than MAX_WRONG_WORD_COUNT corrections are wrong.
    """
    patcher = _FilePatcher(file, corrections, protected, minimums)
    wrong_count, rules = len(patcher.wrong_lines), get_libhyphen_rules(patcher.old_hyphenator.rules)
    if wrong_count > MAX_WRONG_WORD_COUNT:
        raise InputError(
            f"The patterns get {wrong_count:,} of the corrections wrong, and at most "
            f"{MAX_WRONG_WORD_COUNT:,} can be corrected. With so many, learn new patterns from the list."
        )
    # A pattern cannot span a joint, so a two-level file only gets patterns for whole parts and words.
    if wrong_count and not (rules and rules.splits_compounds):
        patcher.add_context_patterns(vocabulary, is_allowed, priors)
        if corrections.loanword_lines or (patcher.additions.exceptions and file.format != "tex"):
            patcher.add_missing_exceptions()
    if rules and UNPREPARED_NOTE not in file.contents.notes:
        if wrong_count:
            patcher.fix_wrong_parts()
    elif file.format == "dic" and len(corrections.texts):
        patcher.fix_skipped_matches()
    return patcher.build_result()


class _FilePatcher:
    """The steps of `patch_file`. Each replaces `new_file` and `new_hyphenator` together."""

    def __init__(
        self,
        file: EditablePatternFile,
        corrections: HyphenatedWords,
        protected: HyphenatedWords,
        minimums: tuple[int, int],
    ) -> None:
        self.corrections, self.protected, self.minimums = corrections, protected, minimums
        self.old_file = self.new_file = file
        self.old_hyphenator = self.new_hyphenator = build_hyphenator(file, minimums)
        self.wrong_lines = list(corrections.find_errors(self.old_hyphenator))
        self.additions = Edit()

    def add_context_patterns(
        self, vocabulary: str, is_allowed: Callable[[str], bool], priors: Priors
    ) -> None:
        """Apply the patterns and exceptions that `find_additions` selects."""
        file = self.old_file
        additions = find_additions(
            self.old_hyphenator,
            self.corrections.native_corpus,
            self.protected.corpus,
            encode(escape_hyphens(vocabulary)),
            lambda letters: is_allowed(letters) and file.can_add(letters),
            priors,
        )
        exceptions = {word: text for word, text in additions.exceptions.items() if file.can_encode(text)}
        self.additions = Edit(additions.patterns, exceptions)
        self._set_file(file.apply_edit(self.additions, in_place=False))

    def add_missing_exceptions(self) -> None:
        """Add an exception for each wrong loanword, and each word that lost a break when a 9 was lowered."""
        for _pass in range(MAX_PASS_COUNT):
            exceptions = {
                strip_breaks(side): side
                for text in self._find_remaining_targets()
                for side in self.old_hyphenator.split_text(text)
                if side and self.old_file.can_encode(side)
            }
            if not exceptions:
                return
            # A whole correction takes precedence over a side of a real hyphen.
            exceptions |= {
                strip_breaks(text): text
                for text in self.corrections.texts
                if strip_breaks(text) in exceptions
            }
            self._set_file(self.new_file.apply_edit(Edit({}, exceptions), in_place=False))

    def fix_wrong_parts(self) -> None:
        """Override the parts that are still wrong in a file with libhyphen rules."""
        for pass_index in range(MAX_PASS_COUNT):
            file = override_wrong_parts(
                self.new_file,
                self.new_hyphenator,
                self._find_remaining_targets(),
                keep_joints=pass_index == 0,
            )
            if file.data == self.new_file.data:
                return
            self._set_file(file)

    def fix_skipped_matches(self) -> None:
        """Override the words that libhyphen gets wrong in a `.dic` file that is read as TeX patterns."""
        self._set_file(
            override_skipped_matches(
                self.old_file,
                self.new_file,
                self.new_hyphenator,
                self.corrections.texts,
                self.protected.texts,
            )
        )

    def build_result(self) -> FilePatchResult:
        """Return `new_file`, with its effect on `corrections` and `protected`."""
        old, new, corrections = self.old_hyphenator, self.new_hyphenator, self.corrections
        wrong_spellings = strip_breaks("\n".join(corrections.texts[line] for line in self.wrong_lines))
        regressions = {} if self.new_file is self.old_file else self.protected.find_regressions(old, new)
        return FilePatchResult(
            new.patterns,
            self.new_file.contents.exceptions,
            new.rules,
            wrong_words=[WrongWord(*pair) for pair in new.find_differences(old, wrong_spellings)],
            failed_words=corrections.compare_output(new, corrections.find_errors(new)),
            file=self.new_file,
            additions=self.additions,
            old_hyphenator=old,
            new_hyphenator=new,
            regressed_words=[self.protected.texts[line] for line in regressions],
        )

    def _set_file(self, file: EditablePatternFile) -> None:
        if file is not self.new_file:
            self.new_file, self.new_hyphenator = file, build_hyphenator(file, self.minimums)

    def _find_remaining_targets(self) -> list[str]:
        """Return the expected hyphenations of the regressed protected words and of the failed corrections."""
        old, new = self.old_hyphenator, self.new_hyphenator
        return [
            *self.protected.correct_output(new, self.protected.find_regressions(old, new)),
            *self.corrections.correct_output(new, self.corrections.find_errors(new)),
        ]
