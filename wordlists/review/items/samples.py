"""A bounded sample of a project's words, in which cards look for words with the same letters."""

from collections.abc import Sequence

from django.db import transaction

from hyphsite.files import compress_bytes
from wordlists import store
from wordlists.core.blocks import Block, sample_evenly
from wordlists.core.entries import Entry, Status
from wordlists.core.text.spelling import to_lower
from wordlists.models import ExampleSample, ListUse, Project

MAX_SAMPLE_SIZE = 120_000


def save_sample(project: Project, texts: Sequence[str], total_count: int) -> None:
    """Replace the project's example sample with `texts`, drawn from `total_count` words.

    `texts` are in lower case, with the best examples first.
    """
    packed = compress_bytes("\n".join(texts).encode())
    with transaction.atomic():
        project.samples.all().delete()
        ExampleSample.objects.create(project=project, packed=packed, total_count=total_count)


def sample_lists(project: Project, revision: int) -> None:
    """Save a sample of the sourced training words at `revision`.

    This serves conflicts that arise before the first round, which saves its own sample.
    """
    lists = list(project.lists.filter(use=ListUse.TRAINING))
    total_count = sum(word_list.counts["sourced"] for word_list in lists)
    blocks = (
        block
        for word_list in lists
        for block in store.iter_blocks(word_list, revision=revision, statuses=[Status.SOURCED])
    )
    sample = Block.concat(sample_evenly(blocks, total_count // MAX_SAMPLE_SIZE + 1), Entry)
    lines = sample.get_strings("text")[~sample.has_value("conflicting_hyphenations")].lines
    is_complete = total_count < MAX_SAMPLE_SIZE
    texts = list(dict.fromkeys(to_lower(lines, project.language).split()))
    save_sample(project, texts, len(texts) if is_complete else total_count)
