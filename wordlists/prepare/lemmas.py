"""Adding words from a table of forms and their lemmas, or from a list whose entries have stems."""

from collections.abc import Iterable, Iterator
from functools import partial
from operator import itemgetter

import numpy as np
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.blocks import Block, Entries, align_streams, get_field_codecs, has_status, with_texts
from wordlists.core.entries import Entry, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.core.text.spelling import compute_key, escape_hyphens, to_lower
from wordlists.core.text.strings import Strings
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_lemmas
from wordlists.models import WordList
from wordlists.prepare.context import BlockIterator, PreparationContext
from wordlists.prepare.filters import NON_EXCLUDED_STATUSES
from wordlists.review.decisions.propagation import Propagation


def add_forms(
    context: PreparationContext, scope: str, encoding: str, word_column: str, lemma_column: str
) -> BlockIterator:
    """Add the lemmas of the listed words from `context.upload`, and all their forms if `scope` is "all"."""
    language = context.word_list.project.language
    options = ReadOptions(
        language=language, encoding=encoding, word_column=word_column, lemma_column=lemma_column
    )
    forms, lemmas = _read_table(context, options)
    listed_keys = Strings.concat(
        [entries.key[has_status(entries, NON_EXCLUDED_STATUSES)] for entries in context.iter_blocks()]
    )
    matched_lemmas = lemmas.key[
        (listed_keys.find_rows(forms.key) >= 0) | (listed_keys.find_rows(lemmas.key) >= 0)
    ]
    mask = lemmas.key.is_in(matched_lemmas)
    candidates = Block.concat(
        [lemmas[mask], forms[mask]] if scope == "all" else [lemmas[mask]], Entry
    ).sort_by_key()
    candidates = candidates[candidates.key.is_run_start()].replace(source=context.source_id)
    propagation = Propagation(context.word_list, context.revision)
    for entries, incoming in align_streams(context.iter_blocks(), candidates.iter_chunks()):
        yield _build_additions(context, entries, incoming, propagation)


def _build_additions(
    context: PreparationContext, entries: Entries, incoming: Entries, propagation: Propagation
) -> Entries:
    """Return those of `incoming` that are not in `entries`, and report both groups.

    They are bare, unless they inherit a decision through `propagation`.
    """
    rows = entries.key.find_rows(incoming.key)
    added_entries = propagation.inherit_decisions(incoming[rows < 0].replace(status=int(Status.BARE)))
    context.report.record_outcome("listed", entries[rows[rows >= 0]])
    context.report.record_outcome("added", added_entries)
    return added_entries


def add_forms_from_stems(context: PreparationContext, dictionary: WordList, scope: str) -> BlockIterator:
    """Like `add_forms`, with `dictionary`, a list of a Hunspell dictionary's forms, instead of the table.

    Raise InputError if `dictionary` has no stems.
    """
    language = context.word_list.project.language

    def iter_aligned_blocks() -> Iterator[tuple[Entries, Entries]]:
        for list_block, dictionary_block in align_streams(
            context.iter_blocks(),
            store.iter_blocks(dictionary, revision=context.revision, statuses=NON_EXCLUDED_STATUSES),
        ):
            yield list_block, dictionary_block[dictionary_block.has_value("stems")]

    matched_stems, has_stems = set[str](), False
    for entries, forms in iter_aligned_blocks():
        listed_forms = forms[
            entries.key[has_status(entries, NON_EXCLUDED_STATUSES)].find_rows(forms.key) >= 0
        ]
        matched_stems.update(
            *get_field_codecs(Entry)["stems"].decode_column(listed_forms.get_strings("stems").deduplicate())
        )
        has_stems = has_stems or bool(forms)
    if not has_stems:
        message = _("“%(name)s” knows no stems. Import a Hunspell dictionary into it, with all its forms.")
        raise InputError(message % {"name": dictionary.name})
    stem_keys = Strings.from_items(sorted({to_lower(stem, language) for stem in matched_stems}))

    propagation = Propagation(context.word_list, context.revision)
    for entries, forms in iter_aligned_blocks():
        mask = stem_keys.find_rows(forms.key) >= 0
        if scope == "all":
            mask |= forms.map(lambda form: not matched_stems.isdisjoint(form.stems), ["stems"]) > 0
        candidates = forms.select_fields("text", "source", "stems")[mask]
        texts = extract_spellings(candidates.get_strings("text")).map_lines(escape_hyphens)
        added_entries = _build_additions(context, entries, with_texts(candidates, texts), propagation)
        context.cited_source_ids.update(filter(None, np.unique(added_entries.get_numbers("source")).tolist()))
        yield added_entries


def _read_table(context: PreparationContext, options: ReadOptions) -> tuple[Entries, Entries]:
    """Return the forms and the lemmas of `context.upload` as parallel blocks, and add notes to the report."""
    assert context.upload
    jobs.report_progress(_("Reading %(name)s") % {"name": context.upload.name})
    pairs, read_report = read_lemmas(context.upload.data, context.upload.name, options)
    message = _("The table has %(count)s rows. The first gives “%(form)s” as a form of “%(lemma)s”.")
    context.report.notes.append(
        message % {"count": f"{len(pairs):,}", "form": pairs[0][0], "lemma": pairs[0][1]}
    )
    if rejected_lines := read_report.rejected_lines:
        lines = "; ".join(
            f"{rejected_line.line}: {rejected_line.text[:60]} {rejected_line.reason}"
            for rejected_line in rejected_lines[:5]
        )
        message = _("Lines rejected: %(count)s. The first are %(lines)s.")
        context.report.notes.append(message % {"count": f"{len(rejected_lines):,}", "lines": lines})
    for reason, skipped in read_report.skipped_by_reason.items():
        message = _("Skipped %(count)s: %(reason)s, first on line %(line)d.")
        context.report.notes.append(
            message % {"count": f"{skipped.count:,}", "reason": reason, "line": skipped.examples[0][0]}
        )
    forms = _build_entries(map(itemgetter(0), pairs), options.language)
    lemmas = _build_entries(map(itemgetter(1), pairs), options.language)
    return forms, lemmas


def _build_entries(spellings: Iterable[str], language: str) -> Entries:
    """Return a block with a key and an unbroken text for each of `spellings`, in the same order."""
    texts = Strings.from_items(spellings).map_lines(escape_hyphens)
    return Block(Entry, {"key": texts.map_lines(partial(compute_key, language=language)), "text": texts})
