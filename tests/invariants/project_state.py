"""A small project, a snapshot of each of its revisions, and the invariants on them."""

import secrets
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise

from patterns.engine.hyphenator import Hyphenator
from patterns.training.training_set import load_training_words
from tests.factories import make_list, make_member, make_project
from tests.invariants import model
from tests.invariants.model import BARE, EXCLUDED, PREDICTED, REVIEWED, SOURCED
from wordlists import store
from wordlists.browse.words import load_provenance
from wordlists.exporting.exports import ListExport
from wordlists.models import Queue, Role, Vote
from wordlists.models.review import PENDING_VOTE
from wordlists.review.items.queries import find_open_items

KEYS = ["kolo", "kolena", "okolo", "molo", "čelo", "chalupa", "úloha", "lupa", "olovo", "alej"]
KEYS += ["lom̌ena", "bola-talo"]  # a mark that does not compose with its letter, and a real hyphen
# The last two start empty, and are filled by a merge and by a validation split.
USE_BY_LIST_NAME = {
    "a": "training",
    "b": "training",
    "v": "validation",
    "merged": "training",
    "aside": "validation",
}
ALL_BREAKS = [f"1{letter}" for letter in sorted(set("".join(KEYS)) - {"-"})]


class ProjectState:
    def __init__(self):
        name = secrets.token_hex(6)
        self.project = make_project(name)
        self.user = make_member(self.project, Role.MAINTAINER, name)
        self.linguists = [make_member(self.project, name=f"{name}-{number}") for number in range(2)]
        self.lists = {
            name: make_list(self.project, name=name, use=use) for name, use in USE_BY_LIST_NAME.items()
        }
        self.snapshots = {0: self.read_entries()}  # by revision
        self.reopened_keys = set()
        self.votes = defaultdict(list)  # by key: each linguist and verdict under double review

    def get_list_names(self, use):
        return [name for name, word_list in self.lists.items() if word_list.use == use]

    @property
    def training(self):
        return self.get_list_names("training")

    @property
    def validation(self):
        return self.get_list_names("validation")

    def resolve_active_list(self, name):
        """Return `name`, or "merged" while a merge has retired that list."""
        return "merged" if self.lists[name].use == "lexicon" else name

    def read_entries(self, revision=None):
        """Return the entries at `revision`, keyed by (list name, key)."""
        return {
            (name, entry.key): entry
            for name, word_list in self.lists.items()
            for entry in store.iter_entries(word_list, revision=revision)
        }

    @property
    def entries(self):
        return self.snapshots[max(self.snapshots)]

    @property
    def words(self):
        return {location: model.convert_entry(entry) for location, entry in self.entries.items()}

    def record_snapshots(self):
        """Store the snapshots after an operation.

        Assert that it made one change set if it changed anything, else none.
        """
        before, after, retired = self.entries, self.read_entries(), self.get_list_names("lexicon")
        for word_list in self.lists.values():
            word_list.refresh_from_db()
        new_changes = list(self.project.changes.filter(pk__gt=max(self.snapshots)).order_by("pk"))
        # Lists that return to training receive the decisions that they missed, in a second change set.
        assert len(new_changes) <= 1 + bool(retired and not self.get_list_names("lexicon"))
        for change in new_changes:
            snapshot = self.snapshots[change.pk] = self.read_entries(change.pk)
            assert (
                0
                < change.size
                == sum(before.get(location) != snapshot.get(location) for location in before | snapshot)
            )
            before = snapshot
        assert before == after

    def find_words(self, key, names=None):
        names = self.training if names is None else names
        return [model.convert_entry(self.entries[name, key]) for name in names if (name, key) in self.entries]

    def get_decided_words(self):
        """Return each reviewed or excluded word by key, as stored in one of the training lists."""
        return {
            key: word for key in KEYS for word in self.find_words(key) if word.status in (REVIEWED, EXCLUDED)
        }

    def get_training_words(self):
        """Return, by key, the entries from which the next training takes each word."""
        words_by_key = {
            key: self.find_words(key) for key in KEYS if not self.find_words(key, self.validation)
        }
        best_by_key = {
            key: model.select_highest_status(words) for key, words in words_by_key.items() if words
        }
        return {key: words for key, words in best_by_key.items() if words[0].status not in (BARE, EXCLUDED)}

    def check_text(self):
        for (_name, key), word in self.words.items():
            assert unicodedata.is_normalized("NFC", word.spelling)
            assert word.spelling.lower() == key
            assert word.claim.breaks <= model.compute_gaps(key)

    def check_list(self, name):
        word_list = self.lists[name]
        words = {key: word for (list_name, key), word in sorted(self.words.items()) if list_name == name}
        counts = Counter(word.status for word in words.values())
        counts.update(total=len(words), conflicts=sum(bool(word.conflicts) for word in words.values()))
        assert Counter(word_list.counts) == counts
        assert sorted(key for block in store.walk_sort_index(word_list) for _sort_key, key in block) == list(
            words
        )
        exported = [
            word.exported_text for word in words.values() if word.status in (PREDICTED, SOURCED, REVIEWED)
        ]
        assert b"".join(ListExport(word_list).iter_chunks()).decode().split() == exported

    def check_decisions_propagated(self):
        for key, decided in self.get_decided_words().items():
            assert {word.verdict for word in self.find_words(key)} == {decided.verdict}, key

    def check_queues(self):
        assert set(Vote.objects.pending()) == set(Vote.objects.filter(PENDING_VOTE))
        find_open_items(self.project, Queue.CONFLICTS)
        queued = set(self.project.review_items.filter(is_open=True).values_list("key", "reason"))
        reviewable_lists = self.training + self.validation
        conflicting_keys = {
            key for (name, key), word in self.words.items() if word.conflicts and name in reviewable_lists
        }
        assert conflicting_keys <= {
            key for key, queue in queued if queue in (Queue.CONFLICTS, Queue.DISCUSSION)
        }
        for key, queue in queued:
            if key in self.get_decided_words() and queue != Queue.SECOND_LOOK:
                reasons = {
                    Queue.CONFLICTS: conflicting_keys,
                    Queue.SENT: self.reopened_keys,
                    Queue.DISCUSSION: self.votes,
                }
                assert key in reasons.get(queue, ()), queue

    def check_training_labels(self):
        """Check the training labels.

        Patterns that never break miss each break; those that always break hit each non-break.
        """
        words, expected = (
            load_training_words(self.project.lists, max(self.snapshots)),
            self.get_training_words(),
        )
        assert sorted(words.keys) == sorted(expected)
        if not expected:
            return
        labels = {key: (set(), set()) for key in expected}
        for patterns in [], ALL_BREAKS:
            mismatches = Hyphenator(patterns, (), 1, 1).disagreements(words.corpus)
            for line, gap, is_bad in zip(*(column.tolist() for column in mismatches), strict=True):
                labels[words.keys[line]][is_bad].add(gap)
        for key, sources in expected.items():
            breaks, non_breaks = model.compute_training_labels(sources)
            if len(sources) == 1 and not sources[0].conflicts:
                assert labels[key] == (breaks, non_breaks), key
            else:
                assert labels[key][0] <= breaks and labels[key][1] <= non_breaks, key

    def check_history(self):
        assert sorted(self.project.changes.values_list("pk", flat=True)) == sorted(self.snapshots)[1:]
        for revision, snapshot in self.snapshots.items():
            assert self.read_entries(revision) == snapshot
        for location in {location for snapshot in self.snapshots.values() for location in snapshot}:
            versions = [(revision, snapshot.get(location)) for revision, snapshot in self.snapshots.items()]
            steps = [new for old, new in pairwise(versions) if old[1] != new[1]]
            provenance = load_provenance(self.lists[location[0]], location[1])
            assert [(change.pk, step.after) for change, step in reversed(provenance.history)] == steps
            if provenance.entry:
                # After a rule or a bulk resolution, a word's sources only count as having the word.
                is_detached = provenance.other_sources and any(
                    change.kind in ("rule", "preparation") for change, _step in provenance.history
                )
                assert provenance.source or provenance.reviewer or is_detached
                assert all(source for _hyphenation, source in provenance.conflicts)
