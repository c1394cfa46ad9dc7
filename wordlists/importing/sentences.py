"""The sentences of imported documents. They are unpublished text: only pages for members may load them.

A sentence belongs to a `FileVersion`. It is shown while that is the latest version of a file whose import is
not undone, in a list that is not deleted.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from wordlists.formats.documents.sentences import MAX_SENTENCE_COUNT, split_sentence
from wordlists.importing.file_versions import load_imported_files
from wordlists.models import FileVersion, Project, Sentences, WordList
from wordlists.store.bulk_insert import bulk_insert


class Quotation(NamedTuple):
    """A sentence, split around one word."""

    before: str
    word: str
    after: str
    file_name: str


def save_sentences(version: FileVersion, sentences_by_key: Mapping[str, list[str]]) -> None:
    """Store `sentences_by_key` for the saved `version`, in the transaction that publishes it."""
    bulk_insert(Sentences, ((version.pk, key, "\n".join(texts)) for key, texts in sentences_by_key.items()))


def load_quotations(
    project: Project, keys: Collection[str], word_list: WordList | None = None
) -> dict[str, list[Quotation]]:
    """Return up to MAX_SENTENCE_COUNT sentences for each of `keys`, from the newest documents.

    They come from `word_list`, or else from any list of `project`. A key with none gives an empty list.
    """
    lists = project.lists.filter(pk=word_list.pk) if word_list else project.lists
    rows = Sentences.objects.filter(key__in=keys, version__word_list__in=lists).order_by("-version")

    @cache
    def load_current_version_ids(list_id: int) -> set[int]:
        return {file.latest_version.pk for file in load_imported_files(WordList(pk=list_id, project=project))}

    quotations = defaultdict[str, list[Quotation]](list)
    fields = "key", "text", "version", "version__name", "version__word_list"
    for key, text, version_id, name, list_id in rows.values_list(*fields):
        free_count = MAX_SENTENCE_COUNT - len(quotations[key])
        if free_count and version_id in load_current_version_ids(list_id):
            quotations[key] += [
                Quotation(*split_sentence(sentence, key, project.language), name)
                for sentence in text.split("\n")[:free_count]
            ]
    return quotations
