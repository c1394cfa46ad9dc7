"""Patterns generated from breaks with kinds, in libhyphen, on a held-out tenth of machine-labelled lists."""

import hashlib
import tempfile
from pathlib import Path

from benchmarks.measurement import Row
from patterns.engine.recipe import AUTOMATIC_RECIPE, PROFILES, Recipe
from patterns.formats.writer import export_package
from patterns.generating import describe_trial
from patterns.generating.marked_words import is_joint, is_preferred
from patterns.generating.standalone import generate_sets
from tests.patterns.formats.programs import run_libhyphen, run_libhyphen_with_changes
from tests.patterns.generating import word_lists
from wordlists.core.text.breaks import parse_marked_text

RECIPES = {"automatic": AUTOMATIC_RECIPE, "correctopt": Recipe(PROFILES["correctopt"])}


def iter_rows():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "generated.dic"
        yield from measure_language("Hungarian", word_lists.build_hungarian_list(100_000), "automatic", path)
        for recipe in RECIPES:
            yield from measure_language("German", word_lists.build_german_list(300_000), recipe, path)
        yield from measure_language("Dutch", word_lists.build_dutch_list(100_000), "automatic", path)


def compute_fold(text):
    return hashlib.sha256(parse_marked_text(text)[0].encode()).digest()[0] % 10


def measure_language(language, texts, recipe, path):
    training = [text for text in texts if compute_fold(text)]
    held_out = dict(parse_marked_text(text) for text in texts if not compute_fold(text))
    words = word_lists.build_marked_words(training)
    generated = generate_sets(words, RECIPES[recipe], (2, 2))
    generated.save(path)
    name = f"{language}, {recipe}"
    yield Row(name, f"{len(training):,} words to learn from, {len(held_out):,} held out")
    if any(break_.change for breaks in held_out.values() for break_ in breaks):
        yield from measure_changes(name, held_out, path)
    if generated.trial:
        yield from measure_levels(name, held_out, path, generated)


def measure_changes(name, held_out, path):
    listed_changes = {
        break_.change.apply_to(word)
        for word, breaks in held_out.items()
        for break_ in breaks
        if break_.change
    }
    actual_changes = {
        lines for _breaks, changes in run_libhyphen_with_changes(path, held_out) for lines in changes
    }
    correct_count = len(listed_changes & actual_changes)
    for metric, total in ("recall", len(listed_changes)), ("precision", len(actual_changes)):
        yield Row(f"{name}: changes of spelling {metric}", format_fraction(correct_count, total))


def measure_levels(name, held_out, path, generated):
    def find_listed_breaks(predicate):
        return {
            (word, break_.gap) for word, breaks in held_out.items() for break_ in breaks if predicate(break_)
        }

    def find_actual_breaks(data):
        path.write_bytes(data)
        actual = zip(held_out, run_libhyphen(path, held_out), strict=True)
        return {(word, gap) for word, breaks in actual for gap in breaks}

    breaks = find_listed_breaks(lambda break_: break_.is_in_text)
    joints = find_listed_breaks(is_joint)
    data = path.read_bytes()
    level_label = "two levels" if generated.trial.favours_two else "one level"
    yield Row(f"{name}: its own trial", describe_trial(generated.trial.as_dict()))
    for label, file in (
        ("one level", export_package("dic", generated.package)[1]),
        (f"generated ({level_label})", data),
    ):
        actual = find_actual_breaks(file)
        metrics = f"{len(actual - breaks):,} bad, {len(breaks - actual):,} missed of {len(breaks):,}"
        yield Row(
            f"{name}: {label}",
            f"{metrics}; a break at {format_fraction(len(joints & actual), len(joints))} joints",
        )
    better = export_package("dic", generated.derived_sets.build_preferred_package(generated.package))[1]
    single_sets = [("better breaks", better, find_listed_breaks(is_preferred))]
    if generated.trial.favours_two:
        single_sets.append(("first level", data[: data.index(b"NEXTLEVEL")] + b"NEXTLEVEL\n", joints))
    for label, file, expected in single_sets:
        actual = find_actual_breaks(file)
        correct_count = len(actual & expected)
        recall, precision = (format_fraction(correct_count, len(gaps)) for gaps in (expected, actual))
        yield Row(f"{name}: {label} alone", f"recall {recall}, precision {precision}")


def format_fraction(count, total):
    return f"{count:,} of {total:,} ({count / max(total, 1):.1%})"
