"""Storing the tagger of a project's last full optimisation, for the rounds that repair its patterns."""

import io
from typing import NamedTuple

import numpy as np

from hyphsite.files import compress_bytes, decompress_bytes
from patterns.engine.opinion.model import Priors, Tagger
from patterns.engine.opinion.updating import pack_tagger, unpack_tagger
from patterns.models import Round, StoredTagger
from patterns.training.continuation import filter_unlearnt_changes, load_changed_keys
from wordlists.core.text.strings import Strings
from wordlists.models import Project

TAGGER_FORMAT = 1  # Raise it when the arrays or the features change, so that a stored tagger is not used.


class EarlierTagger(NamedTuple):
    """An earlier round's `tagger`, and the keys of the words that have changed since it was fitted."""

    tagger: Tagger
    changed_keys: Strings


def serialise_tagger(tagger: Tagger) -> bytes:
    """Return the value of `StoredTagger.packed` for `tagger`."""
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **pack_tagger(tagger))
    return compress_bytes(buffer.getbuffer())


def replace_stored_tagger(round_: Round, packed: bytes) -> None:
    """Delete the stored tagger of the project of `round_`, and store `packed` unless it is empty."""
    StoredTagger.objects.filter(round__project=round_.project).delete()
    if packed:
        StoredTagger.objects.create(round=round_, format=TAGGER_FORMAT, packed=packed)


def load_earlier_tagger(project: Project, priors: Priors) -> EarlierTagger | None:
    """Return the stored tagger of `project`, with `priors` and its own lexicon, or None if there is none."""
    stored = StoredTagger.objects.filter(round__project=project, format=TAGGER_FORMAT).first()
    if not stored:
        return None
    assert stored.round.lexicon
    return EarlierTagger(
        unpack_tagger(np.load(io.BytesIO(decompress_bytes(stored.packed))), priors),
        load_changed_keys(filter_unlearnt_changes(stored.round, stored.round.lexicon.revision)),
    )
