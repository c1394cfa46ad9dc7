"""The patgen kit: an archive with everything that patgen needs to reproduce our patterns."""

from collections.abc import Iterator

import numpy as np
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.files import ZipMember, stream_zip
from patterns.engine.corpus import LISTED, WEIGHT_SHIFT, Corpus
from patterns.engine.gaps import MAX_DIGIT, WEIGHT_OVERFLOW, build_unbroken_gaps
from patterns.engine.index import EDGE
from patterns.engine.kernels import Array, to_text
from patterns.engine.recipe import Recipe
from patterns.formats.package import encode_lines
from patterns.formats.profiles import format_par_profile
from patterns.models.rounds import get_round_revision
from patterns.training.config import TrainingConfig
from patterns.training.pattern_sets import collect_set_credits
from patterns.training.training_set import load_merged_words, load_training_words
from wordlists.exporting.exports import resolve_revision
from wordlists.models import ListUse, Project, WordList
from wordlists.projects.credits import collect_credits, format_credit_lines

README = """\
Run this in the directory that holds these files:

    patgen ./words.wlh ./base.pat ./patterns.pat ./letters.tra < answers.txt

words.wlh       the training words. A digit before a word is its weight, and one inside it that of a gap:
                0 where it is not known whether there is a break. A word heavier than 9 is repeated.
letters.tra     the hyphen minimums and the letters
base.pat        the patterns to build on, if any
answers.txt     the parameters, as patgen asks for them
parameters.par  the same, as shell variables
left-out.txt    words that patgen cannot take
CREDITS.txt     the sources and their licences

"""

MAX_WORD_LENGTH = 48
MAX_ALPHABET_SIZE = 254
MAX_LINE_COUNT = 100_000_000
WORDS_PER_CHUNK = 20_000


class PatgenKit:
    """The patgen kit of a project's training lists, or of one list."""

    def __init__(
        self,
        project: Project,
        word_list: WordList | None = None,
        round_number: int | None = None,
        change_id: int | None = None,
    ) -> None:
        """Load the words of `word_list`, or of all training lists if it is None.

        `round_number` or `change_id` selects an earlier revision. Raise InputError if the round is a patch
        round, or if there are no hyphenated words.
        """
        revision = resolve_revision(project, change_id, get_round_revision(project, round_number))
        lists, self.config = list(project.lists), TrainingConfig.from_project(project)
        self.credits = []
        if round_number is not None:
            round_ = project.rounds.get(number=round_number)
            if round_.is_patch:
                raise InputError(
                    _("%(round)s patched a base file, which patgen cannot do.") % {"round": round_}
                )
            lists, self.config = round_.word_lists, TrainingConfig.from_round(round_)
            self.credits = [] if word_list else collect_set_credits(round_.pattern_set)
        if word_list:
            lists = [next((candidate for candidate in lists if candidate.pk == word_list.pk), word_list)]
        words = load_merged_words(lists, revision) if word_list else load_training_words(lists, revision)
        if not len(words):
            raise InputError(_("There are no hyphenated words to put in a kit."))

        self.config = self.config.adapt_to_margins(words)
        if not word_list:
            words = self.config.apply_overrides(words, lists)[0]
        base_set = self.config.base
        self.base_patterns = base_set.patterns.split() if base_set else []
        used_list_ids = [
            candidate.pk for candidate in lists if word_list or candidate.use == ListUse.TRAINING
        ]
        self.credits += [
            *collect_credits(project, used_list_ids, revision),
            *(collect_set_credits(base_set) if base_set else []),
        ]
        reserved_letters = set("".join(self.base_patterns)) - set(".0123456789")
        self.dictionary = PatgenDictionary(
            words.corpus, self.config.left, self.config.right, reserved_letters
        )
        self.filename = f"{(word_list or project).slug}-patgen.zip"

    def iter_archive(self) -> Iterator[bytes]:
        """Return the zip archive as an iterator of byte chunks."""
        return stream_zip(self._iter_members())

    @property
    def notes(self) -> list[str]:
        """The reasons why patgen's patterns may differ from ours.

        Complete only after `iter_archive` is exhausted.
        """
        notes = []
        if rejected_lines := self.dictionary.rejected_lines:
            example_words = ", ".join(line.partition("\t")[0] for line in rejected_lines[:3])
            if len(rejected_lines) > 3:
                example_words += "…"
            message = _(
                "patgen cannot take %(count)d of the words, so its patterns may differ. "
                "Left out: %(examples)s"
            )
            notes.append(message % {"count": len(rejected_lines), "examples": example_words})
        if self.config.recipe.teaching or self.config.recipe.max_patterns:
            notes.append(
                _("The recipe has steps that patgen lacks. It makes the patterns of the levels alone.")
            )
        return notes

    def _iter_members(self) -> Iterator[ZipMember]:
        yield "words.wlh", self.dictionary.iter_chunks()
        config = self.config
        letter_lines = [f" {letter}  " for letter in self.dictionary.letters]
        files = {
            "letters.tra": [f"{config.left:2}{config.right:2}", *letter_lines],
            "base.pat": self.base_patterns,
            "answers.txt": _build_patgen_answers(config.recipe, self.base_patterns),
            "parameters.par": format_par_profile(config.recipe.profile).splitlines(),
            "left-out.txt": self.dictionary.rejected_lines,
            "CREDITS.txt": format_credit_lines(dict.fromkeys(self.credits)),
            "README.txt": [*README.splitlines(), *self.notes],
        }
        for name, lines in files.items():
            yield name, [encode_lines(lines)]


def _build_patgen_answers(recipe: Recipe, base_patterns: list[str]) -> list[str]:
    """Return the answers to patgen's prompts that train the levels of `recipe` on `base_patterns`."""
    base_level = int(max(set("".join(base_patterns)) & set("0123456789"), default=0))
    answers = [f"{base_level + 1} {base_level + len(recipe.profile)}"]
    for min_length, max_length, good_weight, bad_weight, threshold in recipe.profile:
        answers += [f"{min_length} {max_length}", f"{good_weight} {bad_weight} {threshold}"]
    return [*answers, "y"]


class PatgenDictionary:
    """A corpus as patgen's dictionary file, in which each gap has the same weight as in our own training.

    patgen's weights are single digits, so a heavier word is repeated: 20 is written as 9 + 9 + 2.
    """

    def __init__(self, corpus: Corpus, left: int, right: int, reserved_letters: set[str]) -> None:
        """Choose the alphabet: `reserved_letters` first, then the most frequent letters of `corpus`."""
        self.corpus, self.left, self.right = corpus, left, right
        self.gaps = build_unbroken_gaps(corpus, left, right)
        self.rejected_lines: list[str] = []  # filled by `iter_chunks`: a word, a tab and the reason
        self.line_count = 0

        counts = np.zeros(len(corpus.alphabet), np.int64)
        np.add.at(counts, corpus.letters, 1)
        letters_by_frequency = [
            chr(corpus.alphabet[letter_id])
            for letter_id in np.argsort(-counts, kind="stable")
            if letter_id != EDGE
        ]
        self.letters = sorted(
            list(dict.fromkeys([*sorted(reserved_letters), *letters_by_frequency]))[:MAX_ALPHABET_SIZE]
        )
        self.unsupported_letter_mask = ~np.isin(corpus.alphabet, [ord(letter) for letter in self.letters])
        self.unsupported_letter_mask[EDGE] = False

    def iter_chunks(self) -> Iterator[bytes]:
        """Yield the dictionary file in UTF-8 chunks. Raise InputError if it exceeds MAX_LINE_COUNT lines."""
        starts = self.corpus.word_starts
        for first_word in range(0, len(starts) - 1, WORDS_PER_CHUNK):
            jobs.report_progress(_("Writing the words"), first_word / len(starts))
            yield from self._encode_words(starts[first_word : first_word + WORDS_PER_CHUNK + 1])

    def _encode_words(self, word_bounds: Array) -> Iterator[bytes]:
        """Yield the lines of the words between the corpus offsets `word_bounds`, and record rejections.

        The arrays have one item for each letter and the gap before it, and one for each word's end.
        """
        span = slice(word_bounds[0], word_bounds[-1])
        starts, sizes = word_bounds[:-1] - word_bounds[0], np.diff(word_bounds)
        letters = self.corpus.letters[span]
        weights = (self.gaps.states[span] >> WEIGHT_SHIFT).astype(np.int64)
        if len(self.gaps.large_weights):
            weights = np.where(weights == WEIGHT_OVERFLOW, self.gaps.large_weights[span], weights)
        offsets = np.arange(len(letters)) - np.repeat(starts, sizes)
        is_scored = (offsets >= self.left) & (np.repeat(sizes - 1, sizes) - offsets >= self.right)
        weights *= is_scored

        # Each item is written as up to three characters: a break, a digit and the letter.
        cells = np.zeros((len(letters), 3), np.uint32)
        cells[:, 0] = np.where(self.corpus.marks[span] & LISTED, ord("-"), 0)
        cells[:, 2] = np.where(letters == EDGE, ord("\n"), self.corpus.alphabet[letters])
        max_weights = np.maximum.reduceat(weights, starts)
        mask_by_reason = {
            f"more than {MAX_WORD_LENGTH} letters": sizes - 1 > MAX_WORD_LENGTH,
            f"a letter beyond the {MAX_ALPHABET_SIZE} commonest": np.logical_or.reduceat(
                self.unsupported_letter_mask[letters], starts
            ),
        }
        for reason, is_rejected in mask_by_reason.items():
            words = _decode_cells(cells[np.repeat(is_rejected & (max_weights > 0), sizes)]).split("\n")[:-1]
            self.rejected_lines += [f"{word}\t{reason}" for word in words]
            max_weights[is_rejected] = 0

        self.line_count += int((-(-max_weights // MAX_DIGIT)).sum())
        if self.line_count > MAX_LINE_COUNT:
            message = _("With these weights the kit would pass %(limit)s lines. Use smaller weights.")
            raise InputError(message % {"limit": f"{MAX_LINE_COUNT:,}"})
        for written_weight in range(0, int(max_weights.max()), MAX_DIGIT):
            digits = np.clip(weights - written_weight, 0, MAX_DIGIT)
            word_digits = np.repeat(np.clip(max_weights - written_weight, 0, MAX_DIGIT), sizes)
            cells[:, 1] = np.where(is_scored & (digits != word_digits), ord("0") + digits, 0)
            cells[starts, 1] = ord("0") + word_digits[starts]
            yield _decode_cells(cells[word_digits > 0]).encode()


def _decode_cells(cells: Array) -> str:
    """Return the non-zero code points of `cells` as a string."""
    return to_text(cells[cells > 0])
