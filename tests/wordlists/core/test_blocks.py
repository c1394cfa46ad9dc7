"""Compare columnar blocks with plain lists and dicts of entries."""

import random
from functools import partial

import numpy as np
import pytest

from tests.factories import make_list, make_project
from wordlists import store
from wordlists.core import blocks
from wordlists.core.blocks import Block
from wordlists.core.entries import Entry, Hyphenation, Status
from wordlists.core.merge import merge_entry
from wordlists.core.row_groups import merge_pairs
from wordlists.core.text.spelling import insert_breaks
from wordlists.core.text.strings import Strings
from wordlists.exporting.exports import ListExport
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.prepare.list_merge import apply_correction, combine_entries
from wordlists.store.patch_format import load_entries, pack_entries, unpack_columns


def generate_keys(rng, count):
    return sorted({"".join(rng.choices("ač'𝔞", k=rng.randint(4, 6))) for _ in range(count)})


def generate_entry(rng, key):
    """Return a random entry with mostly default values, so that many entries fall into the same row group."""

    def choose_value(default, *alternatives):
        return default if rng.random() < 0.93 else rng.choice(alternatives)

    status, spelling = Status(rng.randint(1, 5)), choose_value(key, key.upper())
    text = insert_breaks(spelling, choose_value([2], [], [1], [2, 3]) if status > Status.BARE else [])
    return Entry(
        key,
        text,
        status,
        source=choose_value(1, 0, 300),
        left_margin=choose_value(2, 1),
        frequency=rng.choice([0, 5, rng.randrange(10**14)]),
        weight=choose_value(1, 0, 3),
        other_sources=choose_value((), (2,), (2, 70_000)),
        conflicting_hyphenations=choose_value((), (Hyphenation(insert_breaks(spelling, [3]), 4),)),
        gap_weights=choose_value((), ((2, 0),)),
        stems=choose_value((), ("a[]", 'č"')),
    )


@pytest.mark.parametrize("seed", range(5))
def test_entries_round_trip_through_patches_of_any_size(seed):
    rng = random.Random(seed)
    parts = [
        [generate_entry(rng, key) for key in generate_keys(rng, size)] for size in (0, 1, 3, 0, 200, 1, 0)
    ]
    bounds = np.cumsum([0, *map(len, parts)])
    packed = pack_entries(
        Block.from_items([entry for part in parts for entry in part], Entry),
        bounds,
        np.ones(len(parts), bool),
    )
    entries = load_entries(map(unpack_columns, packed)).tolist()
    assert entries == [entry for part in parts for entry in part]
    assert all(type(entry.status) is Status for entry in entries)


def test_a_patch_of_a_later_format_is_not_misread(monkeypatch):
    monkeypatch.setattr("wordlists.store.patch_format.FORMAT_VERSION", 99)
    [packed] = pack_entries(
        Block.from_items([Entry("a", "a", Status.BARE)], Entry), np.arange(2), np.ones(1, bool)
    )
    monkeypatch.undo()
    with pytest.raises(ValueError, match="format version 99"):
        unpack_columns(packed)


@pytest.mark.parametrize("seed", range(5))
def test_updating_matches_a_dict_update(seed):
    rng = random.Random(seed)
    old, new = ({key: generate_entry(rng, key) for key in generate_keys(rng, 900)} for _ in range(2))
    updated = Block.from_items(old.values(), Entry).upsert(Block.from_items(new.values(), Entry))
    assert updated.tolist() == [entry for _key, entry in sorted((old | new).items())]


def test_aligned_steps_hold_every_row_once_and_no_key_in_two_steps(monkeypatch):
    monkeypatch.setattr(blocks, "MIN_STEP_ROW_COUNT", 7)
    rng = random.Random(0)
    lists = [[generate_entry(rng, key) for key in generate_keys(rng, size)] for size in (500, 0, 3, 90)]
    steps = list(
        blocks.align_streams(*(Block.from_items(entries, Entry).iter_chunks(5) for entries in lists))
    )
    assert [[entry for block in column for entry in block] for column in zip(*steps, strict=True)] == lists
    keys = [key for step in steps for key in sorted({entry.key for block in step for entry in block})]
    assert len(steps) > 20
    assert keys == sorted(set(keys))


@pytest.mark.slow
@pytest.mark.parametrize(
    "merge", [merge_entry, partial(merge_entry, overwrite=True), combine_entries, apply_correction]
)
def test_pairs_merge_in_bulk_as_they_do_one_by_one(merge):
    rng, calls = random.Random(1), []
    keys = generate_keys(rng, 5000)
    first, second = ([generate_entry(rng, key) for key in keys] for _ in range(2))

    def merge_and_count(*pair):
        calls.append(pair)
        return merge(*pair)

    merged = merge_pairs(Block.from_items(first, Entry), Block.from_items(second, Entry), merge_and_count)
    assert merged.tolist() == list(map(merge, first, second))
    assert len(calls) < 0.8 * len(keys)


@pytest.mark.parametrize(
    "marked_texts", [[], ["ko-lo"], ["an<bey", "E--Mai-ler", "Zu{ck/k-k}er", "in<.stinkt"]]
)
def test_a_block_derives_its_text_fields_as_an_entry_does(marked_texts):
    entries = [Entry.from_text(str(index), "Haus=tür", Status.SOURCED) for index in range(len(marked_texts))]
    block = blocks.with_texts(Block.from_items(entries, Entry), Strings.from_items(marked_texts))
    assert block.tolist() == list(map(Entry.with_text, entries, marked_texts))
    assert blocks.get_marked_texts(block).tolist() == marked_texts


@pytest.mark.parametrize(
    ("marked_text", "fields"), [("an<bey", ("an-bey", "an<bey")), ("an-bey", ("an-bey", ""))]
)
def test_every_constructor_derives_text_and_marked(marked_text, fields):
    old = Entry.from_text("anbey", "anb=ey", Status.SOURCED, source=3, left_margin=1)
    hyphenation = Hyphenation.from_text(marked_text, 3, 1)
    entry = Entry.from_text("anbey", marked_text, Status.SOURCED, source=3, left_margin=1)
    assert (entry.text, entry.marked) == fields
    assert entry == old.with_text(marked_text) == old.with_hyphenation(hyphenation)
    assert entry.hyphenation == hyphenation == old.hyphenation.with_text(marked_text)


def test_a_line_end_cannot_shift_a_column():
    with pytest.raises(ValueError, match="line end"):
        Strings.from_items(["ko\nlo", "voda"])


def test_equal_keys_stay_together_and_in_order(monkeypatch):
    monkeypatch.setattr(blocks, "CHUNK_SIZE", 3)
    rng = random.Random(0)
    entries = [Entry(rng.choice("abcdefghijklmnop"), str(number), Status.BARE) for number in range(60)]
    runs = list(Block.from_items(entries, Entry).sort_by_key().iter_key_aligned_chunks())
    assert [entry for run in runs for entry in run] == sorted(entries, key=lambda entry: entry.key)
    assert sum(len(set(run.key)) for run in runs) == len({entry.key for entry in entries}) >= len(runs) > 5


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.database_independent
def test_imports_in_bulk_give_what_they_give_line_by_line(seed, monkeypatch):
    def run_imports(name):
        rng, project = random.Random(seed), make_project(name)
        word_list, keys, results = make_list(project), generate_keys(rng, 600), []
        for step in range(7):
            entries = [generate_entry(rng, key) for key in rng.choices(keys, k=300)]
            files = {
                "a.wlh": "\n".join(
                    insert_breaks(entry.spelling, entry.breaks or [2]) for entry in entries
                ).encode(),
                "b.wls": "\n".join(entry.spelling for entry in entries).encode(),
                "c.txt": "\n".join(f"{entry.spelling} {entry.frequency % 9}" for entry in entries).encode(),
            }
            if step > 1:
                for format in "wlh", "csv":
                    exported = b"".join(ListExport(word_list, format).iter_chunks()).decode()
                    files[f"d.{format}"] = exported.replace("aa-", "a-a", 5).encode()
            name = rng.choice(list(files)[step > 3 and 3 :] if step else ["a.wlh"])
            settings = ImportSettings(left=rng.choice([1, 2, 2]), predicted=step == 1, overwrite=step == 3)
            report = import_file(word_list, read_file(files[name], name, ReadOptions()), settings)
            min_source_id = min(project.sources.values_list("pk", flat=True))
            rows = [
                (
                    entry.text,
                    entry.status,
                    entry.left_margin,
                    entry.frequency,
                    [conflict.text for conflict in entry.conflicting_hyphenations],
                    {pk - min_source_id for pk in entry.sources},
                )
                for entry in store.iter_entries(word_list)
            ]
            results.append((report.counts, report.examples, report.returned, rows))
        return results

    in_bulk = run_imports("bulk")
    monkeypatch.setattr(
        "wordlists.core.row_groups._needs_individual_merge", lambda first, *_: np.ones(len(first), bool)
    )
    assert run_imports("single") == in_bulk
