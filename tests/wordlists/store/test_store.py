"""Compare the store with a plain dict for each revision, using pages small enough to split constantly."""

import random
from collections import Counter
from itertools import chain, pairwise
from unittest.mock import Mock

import pytest
from msgspec.structs import replace

from hyphsite.errors import InputError
from tests.factories import load_texts, make_list, make_project
from tests.upgrades.migration_state import downgrade_to_format_1, run_data_migration
from wordlists import store
from wordlists.core.entries import Entry, Hyphenation, Status, make_absent_entry
from wordlists.core.text.collation import compute_sort_keys
from wordlists.models import ChangeSet, ChangeSetKind, PagePatch
from wordlists.store import pages, pending_writes, sort_index

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def tiny_pages(monkeypatch):
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 4)
    monkeypatch.setattr(pending_writes, "MAX_LAYER_COUNT", 4)
    monkeypatch.setattr(pages, "MAX_BYTE_SEARCH_KEY_COUNT", 3)
    monkeypatch.setattr(sort_index, "BUCKET_SIZE", 5)


def make_change_set(word_list):
    return ChangeSet(project=word_list.project, kind=ChangeSetKind.RULE)


def generate_entry(rng, key):
    conflicts = (Hyphenation(key),) if rng.random() < 0.1 else ()
    return Entry(
        key, key, Status(rng.randint(1, 5)), frequency=rng.randrange(3), conflicting_hyphenations=conflicts
    )


def generate_edits(rng, count):
    keys = sorted({"".join(rng.choices("acčhá", k=rng.randint(1, 3))) for _ in range(count)})
    return [make_absent_entry(key) if rng.random() < 0.2 else generate_entry(rng, key) for key in keys]


def apply_edits(snapshot, edits):
    return {
        key: entry for key, entry in sorted((snapshot | {e.key: e for e in edits}).items()) if entry.status
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_every_revision_matches_a_reference_dict(seed):
    rng = random.Random(seed)
    word_list = make_list(make_project())
    snapshots, current = {0: {}}, {}

    def record_revision(published, edits):
        nonlocal current
        assert bool(published) == (apply_edits(current, edits) != current)
        current = apply_edits(current, edits)
        if published:
            snapshots[published.pk] = current

    for _ in range(14):
        edits, interruptions, winners = (
            generate_edits(rng, rng.choice([1, 5, 150])),
            [rng.random() < 0.6],
            set(),
        )

        def compute_edits(revision, edits=edits, interruptions=interruptions, winners=winners):
            winners.clear()
            if interruptions and interruptions.pop() and current:
                interactive = [
                    generate_entry(rng, key) for key in {rng.choice(list(current)) for _ in range(3)}
                ]
                interactive = {
                    e.key: e for e in interactive + generate_edits(rng, rng.random() < 0.2)
                }.values()
                winners.update(
                    e.key for e in interactive if e != current.get(e.key, make_absent_entry(e.key))
                )
                record_revision(
                    store.write_interactive(make_change_set(word_list), {word_list: interactive}), interactive
                )
            return {word_list: edits}

        record_revision(
            store.write_bulk(make_change_set(word_list), compute_edits),
            [e for e in edits if e.key not in winners],
        )

    previous = {}
    for revision, snapshot in snapshots.items():
        assert list(store.iter_entries(word_list, revision=revision)) == list(snapshot.values())
        assert store.lookup(word_list, [*previous, *snapshot, "zzz"], revision=revision) == snapshot
        if revision:
            pairs = [(previous.get(key), snapshot.get(key)) for key in sorted(previous | snapshot)]
            expected = [(old, new) for old, new in pairs if old != new]
            assert list(store.iter_changed_entries(ChangeSet.objects.get(pk=revision), word_list)) == expected
            changed = {(old or new).key for old, new in expected}
            assert store.find_changed_keys(ChangeSet.objects.filter(pk=revision)) == changed
        previous = snapshot

    entries = list(current.values())
    assert list(store.iter_entries(word_list, statuses=[Status.REVIEWED])) == [
        e for e in entries if e.status == 4
    ]
    assert list(chain(*store.iter_blocks(word_list, conflicts=True))) == [
        e for e in entries if e.conflicting_hyphenations
    ]
    assert list(chain(*store.iter_blocks(word_list, start="ch"))) == [e for e in entries if e.key >= "ch"]
    counts = Counter(entry.status.name.lower() for entry in entries)
    counts.update(
        total=len(entries), conflicts=sum(bool(entry.conflicting_hyphenations) for entry in entries)
    )
    assert Counter(word_list.counts) == counts

    for key in rng.sample(list(current), 5):
        versions = [(revision, snapshot.get(key)) for revision, snapshot in snapshots.items()]
        assert store.load_history(word_list, key) == [b for a, b in pairwise(versions) if a[1] != b[1]]

    for by_ending in False, True:
        order = sorted(zip(compute_sort_keys(list(current), "cs", backwards=by_ending), current, strict=True))
        middle = len(order) // 2

        def walk_index(by_ending=by_ending, **options):
            return list(chain(*store.walk_sort_index(word_list, by_ending=by_ending, **options)))

        assert walk_index() == order
        assert walk_index(reverse=True) == order[::-1]
        assert walk_index(start=order[middle][0]) == order[middle:]
        assert walk_index(start=order[middle][0], reverse=True) == order[:middle][::-1]


def make_random_history(seed):
    """Return a project with three lists, and random change sets that each write to several of them."""
    rng, project = random.Random(seed), make_project(f"Czech {seed}")
    lists = [make_list(project, name=name) for name in "abc"]

    def compute_edits(revision):
        # Meanwhile some words are decided in one list, and so stay out of the large change there.
        listed = list(store.iter_entries(lists[0]))
        decided = [replace(entry, weight=entry.weight + 1) for entry in rng.sample(listed, len(listed) // 3)]
        store.write_interactive(make_change_set(lists[0]), {lists[0]: decided})
        return {word_list: generate_edits(rng, rng.choice([0, 3, 150])) for word_list in lists}

    for _ in range(5):
        store.write_bulk(make_change_set(lists[0]), compute_edits)
        store.write_interactive(
            make_change_set(lists[0]), {word_list: generate_edits(rng, 8) for word_list in lists}
        )
    return project


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_word_that_changes_in_several_lists_counts_once():
    projects = [make_random_history(seed) for seed in range(6)]
    changes = ChangeSet.objects.all()
    expected = {
        change_set.pk: len(store.find_changed_keys(changes.filter(pk=change_set.pk)))
        for change_set in changes
    }
    assert dict(changes.values_list("pk", "word_count")) == expected
    for project in projects:
        assert any(change_set.word_count < change_set.size for change_set in project.changes.all())

    snapshots = {
        (pk, word_list): list(store.iter_entries(word_list, revision=pk))
        for project in projects
        for pk in project.changes.values_list("pk", flat=True)
        for word_list in project.lists
    }
    with downgrade_to_format_1() as apps:
        historical_changes = apps.get_model("wordlists", "ChangeSet").objects
        historical_changes.update(word_count=0)
        run_data_migration("wordlists", "0004_word_count", apps)
        assert dict(historical_changes.values_list("pk", "word_count")) == expected
        run_data_migration("wordlists", "0012_columns", apps)
    assert {
        (pk, word_list): list(store.iter_entries(word_list, revision=pk)) for pk, word_list in snapshots
    } == snapshots


def test_only_pages_with_a_change_are_written():
    word_list = make_list(make_project(), " ".join(a + b + "-ko" for a in "bcdfg" for b in "aeiouy"))
    entries = list(store.iter_entries(word_list))
    entries[7] = Entry(entries[7].key, entries[7].key, Status.SOURCED)
    published = store.write_bulk(make_change_set(word_list), lambda revision: {word_list: entries})
    assert (published.size, published.patches.count()) == (1, 1)


@pytest.mark.slow
def test_reading_and_deciding_fetch_no_more_patches_as_a_page_gains_history(monkeypatch):
    word_list = make_list(make_project(), "ko-lo mo-ře vo-da ze-mě")

    def write_decision(number):
        entry = Entry("kolo", "ko-lo", Status.REVIEWED, frequency=number)
        return store.write_interactive(make_change_set(word_list), {word_list: [entry]})

    middle = [write_decision(number) for number in range(1, 40)][20]
    layer_spy = Mock(wraps=pages.Layer._make)
    monkeypatch.setattr(pages.Layer, "_make", layer_spy)
    for operation in (
        lambda: store.get_entry(word_list, "voda"),
        lambda: store.lookup(word_list, ["kolo"], revision=middle.pk),
        lambda: list(store.iter_entries(word_list)),
        lambda: list(store.iter_entries(word_list, statuses=[Status.REVIEWED], revision=middle.pk)),
        lambda: list(store.iter_changed_entries(middle, word_list)),
        lambda: write_decision(100),
    ):
        layer_spy.reset_mock()
        assert operation()
        assert 0 < layer_spy.call_count <= pending_writes.MAX_LAYER_COUNT + 1
    assert len(store.load_history(word_list, "kolo")) == 41


@pytest.mark.slow
def test_a_page_with_large_later_layers_is_written_whole_again(monkeypatch):
    monkeypatch.setattr(pending_writes, "PAGE_SIZE", 1024)
    monkeypatch.setattr(pending_writes, "MAX_LAYER_COUNT", 24)
    rng, word_list = random.Random(1), make_list(make_project())
    keys = sorted({"".join(rng.choices("abcdefghijklmnoprstu", k=12)) for _ in range(1500)})
    current = {}

    def write_keys(changed_keys, frequency):
        entries = [Entry(key, key, Status.SOURCED, frequency=frequency) for key in changed_keys]
        current.update((entry.key, entry) for entry in entries)
        return (
            store.write_bulk(make_change_set(word_list), lambda revision: {word_list: entries})
            .patches.get()
            .whole
        )

    write_keys(keys, 0)
    assert [write_keys(keys[:1], 1), write_keys(keys[1:2], 1), write_keys(keys[2:3], 1)] == [False] * 3
    full_page_flags = [write_keys(keys[first::5], 2) for first in range(5)]
    assert not full_page_flags[0]
    assert any(full_page_flags)
    assert list(store.iter_entries(word_list)) == list(current.values())


@pytest.mark.slow
def test_a_late_decision_replans_only_its_own_page(monkeypatch):
    word_list = make_list(make_project(), "ko-lo")
    keys = sorted(a + b + "ko" for a in "bcdfgmnpr" for b in "aeiouy")
    imported = [Entry(key, key, Status.BARE) for key in keys]
    decided, resolved = Entry("kolo", "kolo", Status.REVIEWED), Entry("biko", "bi-ko", Status.REVIEWED)
    plan_page = Mock(wraps=pending_writes.PagePlan)

    def resolve_conflicts(keys, revision):
        monkeypatch.setattr(pending_writes, "PagePlan", plan_page)
        return {word_list: [resolved] if keys else []}

    def compute_edits(revision):
        store.write_interactive(make_change_set(word_list), {word_list: [decided]})
        return {word_list: imported}

    published = store.write_bulk(
        make_change_set(word_list), compute_edits, resolve_conflicts=resolve_conflicts
    )
    assert published.patches.count() > 10
    assert plan_page.call_count == 2
    assert list(store.iter_entries(word_list)) == list(
        apply_edits({}, [*imported, decided, resolved]).values()
    )
    assert [entry.status for _change, entry in store.load_history(word_list, "kolo")] == [3, 4]


@pytest.mark.slow
def test_a_removal_skips_a_concurrently_decided_word():
    word_list = make_list(make_project(), " ".join(a + b + "-ko" for a in "bcdfg" for b in "aeiouy"))
    removals = [make_absent_entry(entry.key) for entry in store.iter_entries(word_list)][1:]

    def compute_edits(revision):
        store.write_interactive(
            make_change_set(word_list), {word_list: [Entry("diko", "di-ko", Status.REVIEWED)]}
        )
        return {word_list: removals}

    assert store.write_bulk(make_change_set(word_list), compute_edits).size == len(removals) - 1
    assert load_texts(word_list) == ["ba-ko", "di-ko"]
    for by_ending in False, True:
        assert [key for _, key in chain(*store.walk_sort_index(word_list, by_ending=by_ending))] == [
            "bako",
            "diko",
        ]


def test_an_error_halfway_changes_nothing():
    word_list = make_list(make_project(), "ko-lo")
    patches = PagePatch.objects.count()

    def raise_error():
        raise InputError("no")

    with pytest.raises(InputError):
        store.write_bulk(
            make_change_set(word_list),
            lambda revision: {word_list: [make_absent_entry("kolo")]},
            on_publish=raise_error,
        )
    assert (load_texts(word_list), PagePatch.objects.count(), word_list.counts["total"]) == (
        ["ko-lo"],
        patches,
        1,
    )


def test_unsorted_entries_are_a_programming_error():
    word_list = make_list(make_project())
    with pytest.raises(ValueError, match="code-point order"):
        store.write_bulk(
            make_change_set(word_list),
            lambda revision: {word_list: [make_absent_entry("b"), make_absent_entry("a")]},
        )


def test_the_order_follows_a_new_language():
    word_list = make_list(make_project(language="en"), "ho-ra cha-ta da-ta")
    assert [key for block in store.walk_sort_index(word_list) for _, key in block] == [
        "chata",
        "data",
        "hora",
    ]
    word_list.project.language = "cs"
    store.rebuild_sort_indexes(word_list.project)
    assert [key for block in store.walk_sort_index(word_list) for _, key in block] == [
        "data",
        "hora",
        "chata",
    ]
