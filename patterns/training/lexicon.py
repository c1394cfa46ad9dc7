"""Loading the model's lexicon from a project's lists."""

from patterns.engine.opinion.lexicon import Lexicon
from patterns.generating.lexicon import build_lexicon
from patterns.models.round_data import LexiconSource
from wordlists import store
from wordlists.core.blocks import Block
from wordlists.core.entries import HYPHENATED_STATUSES, Entry, Status
from wordlists.models import ListUse, Project, WordList


def build_lexicon_source(project: Project, revision: int) -> LexiconSource:
    """Return the source that selects the words at `revision` of all the lists of `project` that may teach."""
    list_ids = project.lists.exclude(use=ListUse.VALIDATION).values_list("pk", flat=True)
    return LexiconSource(sorted(list_ids), revision)


def load_lexicon(project: Project, source: LexiconSource) -> Lexicon:
    """Return the lexicon of the words that `source` selects in `project`."""
    blocks = (
        block.select_fields("frequency")
        for list_id in source.list_ids
        for block in store.iter_blocks(
            WordList(pk=list_id, project=project),
            revision=source.revision,
            statuses=(Status.BARE, *HYPHENATED_STATUSES),
        )
    )
    words = Block.concat(blocks, Entry)
    return build_lexicon(words.key, words.get_numbers("frequency"))
