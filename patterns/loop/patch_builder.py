"""The builder that patches a project's base file, and queues the other words that change for review."""

import numpy as np
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec import convert

from hyphsite import jobs
from hyphsite.threads import SubmitFunction
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.line_predictions import BAD_BREAK_COST
from patterns.engine.opinion.model import Priors
from patterns.formats.editable_file import EditablePatternFile
from patterns.loop.builder import (
    Build,
    BuildOutputs,
    HyphenationChanges,
    RoundBuilder,
    build_list_settings,
)
from patterns.loop.prediction import apply_patched_file
from patterns.loop.scorer import compute_gains
from patterns.loop.scoring import HeldOutEvaluation
from patterns.models import PatternEdit, PatternSet, Round, RoundKind
from patterns.models.round_data import PatchSummary, ScoreMetrics
from patterns.patching.evidence import infer_pattern_letters
from patterns.patching.patch import FilePatchResult, build_hyphenator, patch_file
from patterns.patching.words import HyphenatedWords
from patterns.training.base_file import load_active_edits, load_set_file
from patterns.training.config import TrainingConfig
from patterns.training.exceptions import reset_weights
from patterns.training.lexicon import load_lexicon
from patterns.training.pattern_sets import get_pinned_set
from patterns.training.training_set import TrainingSet, load_training_words
from patterns.training.vocabulary import load_list_keys, load_vocabulary
from wordlists import store
from wordlists.core.entries import VERIFIED_STATUSES, Status
from wordlists.core.text.running_text import compute_importance
from wordlists.core.text.spelling import parse_breaks, strip_breaks
from wordlists.models import ListUse, Queue, WordList
from wordlists.review.items.candidates import Candidate

MAX_NOTE_WORD_COUNT = 20
CHANGE_DOUBT = 0.1  # Roughly the share of the changed words that have a bad break.


class PatchBuilder(RoundBuilder):
    """Patches the file of `base_file` to match the reviewed words.

    The patched file is also the predictor, so `predict_words` computes it, and the round's revision precedes
    its predictions.
    """

    result: FilePatchResult  # set by `predict_words`
    # The reviewed and the other words whose hyphenation differs from the original file's.
    fixed_words: HyphenationChanges  # set by `build_patterns`
    changed_words: HyphenationChanges  # set by `build_patterns`

    def __init__(self, base_file: PatternSet, author: User | None) -> None:
        project = base_file.project
        round_ = Round(project=project, author=author, kind=RoundKind.PATCH, base=base_file)
        round_.revision = store.get_latest_revision(project)
        super().__init__(round_, list(project.lists))
        self.base_file, self.edits = base_file, load_active_edits(base_file)

    def predict_words(self) -> int:
        round_, base_file = self.round, self.base_file
        jobs.report_progress(_("Correcting %(file)s") % {"file": base_file.name})
        config = TrainingConfig.from_project(round_.project).with_lexicon(round_.project, round_.revision)
        round_.lexicon, round_.letters = config.lexicon_source, config.letters
        self.result = build_patched_file(round_, self.edits, self.lists, config.lexicon)
        changed_count = apply_patched_file(base_file, self.result.new_hyphenator, self.lists, round_.author)
        # `apply_patched_file` pins lists, so their settings are read after it.
        lists = [word_list for word_list in self.lists if word_list.use != ListUse.LEXICON]
        round_.lists = build_list_settings({word_list: get_pinned_set(word_list) for word_list in lists})
        return changed_count

    def build_patterns(self, submit: SubmitFunction) -> Build:
        jobs.report_progress(_("Looking for the words that change"))
        changes = self._find_changes()
        words = load_training_words(self.lists, store.get_latest_revision(self.round.project))
        reviewed_keys = set(words.select(words.columns["status"] == Status.REVIEWED).keys)
        self.fixed_words, self.changed_words = [], []
        for old_text, new_text in changes:
            group = self.fixed_words if strip_breaks(new_text) in reviewed_keys else self.changed_words
            group.append((old_text, new_text))
        candidates = _build_change_candidates(self.changed_words, words)
        return Build(self.result.new_hyphenator, words, ~words.verified_mask, candidates)

    def finish_build(self, build: Build, held_out: HeldOutEvaluation | None) -> BuildOutputs:
        verified_words = build.words.select(build.words.verified_mask).drop_weights()
        self.round.words = len(verified_words)
        self.round.correction = PatchSummary(
            edit_ids=[pattern_edit.pk for pattern_edit in self.edits],
            lexicon_ids=[word_list.pk for word_list in self.lists if word_list.use == ListUse.LEXICON],
            fixed_words=self.fixed_words,
            changed_count=len(self.changed_words),
            score=convert(build.hyphenator.score(verified_words.corpus).as_dict(), ScoreMetrics),
        )
        self.round.notes = _build_patch_notes(self.result, load_set_file(self.base_file))
        return BuildOutputs(
            self.result.file.contents.exceptions,
            licence=self.base_file.licence,
            file=self.result.file,
            changes_by_group={"mended": self.fixed_words, "changed": self.changed_words},  # stored names
        )

    def _find_changes(self) -> HyphenationChanges:
        """Return the vocabulary words that the patched and the original file hyphenate differently."""
        original_file = load_set_file(self.base_file)
        if self.result.file.data == original_file.data:
            return []
        original_hyphenator = build_hyphenator(original_file, (self.base_file.left, self.base_file.right))
        vocabulary = load_vocabulary(self.round.project, self.lists, self.round.revision)
        return original_hyphenator.find_differences(self.result.new_hyphenator, "\n".join(vocabulary))


def build_patched_file(
    round_: Round, edits: list[PatternEdit], lists: list[WordList], lexicon: Lexicon | None
) -> FilePatchResult:
    """Apply `edits` to the base file of `round_`, and patch it to match the reviewed words of `lists`.

    Sourced words must not get worse. All words outside the validation lists are the vocabulary, and the model
    judges those in `lexicon`. If `round_` has no letter classes, it gets the inferred ones.
    """
    base_file, revision = round_.base, round_.revision
    assert base_file
    file = load_set_file(base_file, edits)
    verified_words = load_training_words(lists, revision, VERIFIED_STATUSES)
    is_reviewed = verified_words.columns["status"] == Status.REVIEWED
    reviewed_words = reset_weights(verified_words.select(is_reviewed))
    sourced_words = verified_words.select(~is_reviewed).drop_weights()
    vocabulary_words = (
        load_list_keys([word_list for word_list in lists if word_list.use != ListUse.VALIDATION], revision)
        if len(reviewed_words)
        else []
    )
    if lexicon and len(lexicon.frequencies) and not round_.letters:
        hyphenator = build_hyphenator(file, (base_file.left, base_file.right))
        round_.letters = infer_pattern_letters(hyphenator, lexicon, reviewed_words.corpus)
        round_.has_inferred_letters = True
    # A pattern that a person has removed must not be added again.
    edited_letters = {letters for pattern_edit in edits for letters in pattern_edit.edit["patterns"]}
    return patch_file(
        file,
        HyphenatedWords(
            reviewed_words.texts, reviewed_words.corpus, np.flatnonzero(reviewed_words.loanword_mask).tolist()
        ),
        HyphenatedWords(sourced_words.texts, sourced_words.corpus),
        "\n".join(vocabulary_words),
        (base_file.left, base_file.right),
        lambda letters: letters not in edited_letters,
        priors=Priors(round_.letters, lexicon=lexicon),
    )


def repeat_patch(round_: Round) -> FilePatchResult:
    """Recompute the patched file of the patch round `round_`, from its stored edits, lists and revision."""
    assert round_.correction
    edits = list(PatternEdit.objects.filter(pk__in=round_.correction.edit_ids).order_by("pk"))
    lexicons = [
        WordList(pk=pk, project=round_.project, use=ListUse.LEXICON) for pk in round_.correction.lexicon_ids
    ]
    lexicon = load_lexicon(round_.project, round_.lexicon) if round_.lexicon else None
    return build_patched_file(round_, edits, [*round_.word_lists, *lexicons], lexicon)


def _build_patch_notes(result: FilePatchResult, original_file: EditablePatternFile) -> list[str]:
    """Return notes for the user on the words that `result` gets wrong, and the letters that it adds."""
    notes = []
    if unmatched_words := [*(word.expected for word in result.failed_words), *result.regressed_words]:
        message = _(
            "These words do not come out as listed: %(words)s. Each contradicts a part of a word with a "
            "real hyphen, has a letter that the file's encoding lacks, or needs a break that the file's own "
            "rules forbid, as beside an apostrophe."
        )
        notes.append(message % {"words": ", ".join(unmatched_words[:MAX_NOTE_WORD_COUNT])})
    if new_letters := result.file.find_new_tex_letters(original_file):
        message = _("The file has new letters, which TeX must know when it loads the file: %(letters)s")
        notes.append(message % {"letters": " ".join(new_letters)})
    return notes


def _build_change_candidates(changes: HyphenationChanges, words: TrainingSet) -> list[Candidate]:
    """Return a candidate for each of `changes` that is an unverified word of `words`, with its gain.

    Its proposal, which `selection` makes the alternative, is whichever of the old and new hyphenations is not
    the listed one.
    """
    words = words.select(~words.verified_mask)
    line_by_key, candidates = {key: line for line, key in enumerate(words.keys)}, []
    for old_text, new_text in changes:
        if (line := line_by_key.get(key := strip_breaks(new_text))) is not None:
            text, importance = (
                words.texts[line],
                compute_importance(words.columns["frequency"][line], len(key)),
            )
            gain = float(compute_gains(CHANGE_DOUBT, CHANGE_DOUBT * BAD_BREAK_COST, importance))
            proposal = parse_breaks(old_text if text == new_text else new_text)
            candidates.append(Candidate(key, Queue.CHANGED, proposal, gain, text=text))
    return candidates
