"""A project's pattern sets: importing, searching, crediting and exporting them, and pinning lists to them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from msgspec import convert

from hyphsite.errors import InputError
from patterns.engine.dic_rules import DicRules
from patterns.engine.explanation import STRIP_DIGITS
from patterns.formats.bundled import load_bundled_file, load_bundled_patterns
from patterns.formats.editable_file import EditablePatternFile
from patterns.formats.package import PatternPackage
from patterns.formats.pattern_file import PatternFile
from patterns.formats.reader import IncludeLoader
from patterns.formats.writer import LIBHYPHEN_FORMATS, export_package
from patterns.models import PatternSet, Pin, ReleaseFile, Round, SetFile
from wordlists.core.text.spelling import convert_marks, to_lower
from wordlists.models import MAX_HYPHEN_MINIMUM, ListUse, Project, WordList
from wordlists.projects.credits import Credit, collect_credits, format_credit_lines

OptionalMinimums = tuple[int | None, int | None]


def query_pattern_sets(project: Project) -> QuerySet[PatternSet]:
    """Return the sets of `project`, newest first, with their large fields deferred."""
    return project.pattern_sets.defer("patterns", "exceptions", "notice", "dic_rules")


def import_patterns(
    project: Project,
    data: bytes,
    file_name: str,
    *,
    encoding: str = "",
    name: str = "",
    citation: str = "",
    licence: str = "",
    load_included: IncludeLoader = lambda name: None,
) -> tuple[PatternSet, tuple[str, ...]]:
    """Import the pattern file `data`. Return the set, and notes on how the file was read."""
    file = EditablePatternFile.read(
        data, file_name, encoding or "utf-8", project.language, load_included, converts_xml=True
    )
    return import_file(project, file, name, citation, licence), file.contents.notes


def import_file(
    project: Project,
    file: EditablePatternFile,
    name: str,
    citation: str,
    licence: str,
    minimums: OptionalMinimums = (None, None),
) -> PatternSet:
    """Save `file` as a set, with `minimums` overriding its own. Raises InputError if it is empty."""
    contents = file.contents
    if contents.is_empty:
        raise InputError(_("%(name)s has no patterns.") % {"name": file.name})
    contents = replace(contents, left=minimums[0] or contents.left, right=minimums[1] or contents.right)
    return _save_imported_set(project, file, contents, name or PurePath(file.name).name, citation, licence)


def import_bundled_patterns(project: Project, tag: str) -> tuple[PatternSet, tuple[str, ...]]:
    """Import LibreOffice's patterns for the language `tag`. Return the set, and the reader's notes."""
    contents = load_bundled_patterns(tag)
    name = _("%(language)s from LibreOffice") % {"language": contents.language_name}
    return _save_imported_set(project, load_bundled_file(tag), contents, name, "", ""), contents.notes


def save_set_file(pattern_set: PatternSet, file: EditablePatternFile) -> SetFile:
    """Store `file` for `pattern_set`, unless it already has one, and return the stored row."""
    fields = {"format": file.format, "packed": file.serialise()}
    return SetFile.objects.get_or_create(pattern_set=pattern_set, defaults=fields)[0]


@transaction.atomic
def _save_imported_set(
    project: Project, file: EditablePatternFile, contents: PatternFile, name: str, citation: str, licence: str
) -> PatternSet:
    """Create a set from `contents` and store `file` with it. An identical earlier import is reused."""
    licence = licence or " ".join(contents.licence.split())
    notice = [
        contents.copyright,
        *contents.authors,
        contents.licence if len(licence) > 200 else "",
        contents.comments,
    ]
    fields = {
        "imported": True,
        "name": name[:200],
        **PatternSet.serialise_patterns(contents.patterns, contents.rules),
        "exceptions": "\n".join(contents.exceptions),
        "left": min(contents.left or project.left, MAX_HYPHEN_MINIMUM),
        "right": min(contents.right or project.right, MAX_HYPHEN_MINIMUM),
        "citation": (citation or contents.title)[:1000],
        "licence": licence if len(licence) <= 200 else _("See its notice"),
        "notice": "\n".join(filter(None, notice)),
    }
    duplicates = project.pattern_sets.filter(file__packed=file.serialise(), **fields)
    pattern_set = duplicates.first() or project.pattern_sets.create(**fields)
    save_set_file(pattern_set, file)
    return pattern_set


def get_inherited_exceptions(pattern_set: PatternSet | None) -> list[str]:
    """Return the exceptions of the imported file that `pattern_set` is, or was trained on top of.

    A round's other exceptions are omitted: they reflect decisions that may have changed since.
    """
    if pattern_set and pattern_set.parent_set:
        return []
    if pattern_set and hasattr(pattern_set, "file"):
        return pattern_set.exceptions.split()
    if pattern_set and hasattr(pattern_set, "release"):
        return get_inherited_exceptions(pattern_set.release.origin)
    if pattern_set and hasattr(pattern_set, "round"):
        return get_inherited_exceptions(pattern_set.round.base)
    return pattern_set.exceptions.split() if pattern_set else []


def find_highest_level(pattern_set: PatternSet) -> int:
    """Return the highest digit in the patterns of `pattern_set`, or 0."""
    return next((level for level in range(9, 0, -1) if str(level) in pattern_set.patterns), 0)


def search_patterns(pattern_set: PatternSet, query: str = "", level: str = "") -> list[str]:
    """Return the patterns that contain `query` and the digit `level`.

    Digits are ignored unless `query` has one.
    """
    return _filter_patterns(
        pattern_set.patterns.split(), to_lower(query.strip(), pattern_set.project.language), level
    )


def search_rules(pattern_set: PatternSet, query: str = "", level: str = "") -> dict[str, list[str]]:
    """Search the first-level and spelling-change patterns like `search_patterns`.

    Return the matches by group title.
    """
    rules, query = pattern_set.rules or DicRules(), to_lower(query.strip(), pattern_set.project.language)
    groups = {
        _("Patterns that split words into parts"): rules.joints,
        _("Changes of spelling"): rules.changes,
    }
    return {
        title: matches
        for title, lines in groups.items()
        if (matches := _filter_patterns(lines, query, level))
    }


def _filter_patterns(patterns: Sequence[str], query: str, level: str) -> list[str]:
    search_texts = (
        patterns if re.search("[0-9]", query) else " ".join(patterns).translate(STRIP_DIGITS).split()
    )
    return [
        pattern
        for pattern, text in zip(patterns, search_texts, strict=True)
        if query in text and level in pattern
    ]


def search_exceptions(pattern_set: PatternSet, query: str = "") -> list[str]:
    """Return the exceptions of `pattern_set` that contain the letters of `query`, ignoring breaks."""
    letters = convert_marks(to_lower(query.strip(), pattern_set.project.language), "", "")
    return [text for text in pattern_set.exceptions.split() if letters in convert_marks(text, "", "")]


def export_set(pattern_set: PatternSet, format: str) -> tuple[str, bytes]:
    """Return the file name and contents of `pattern_set` in `format`, with the credits of all its sources.

    If the set has a stored or released file in `format`, that file is returned unchanged.
    """
    release_files = ReleaseFile.objects.filter(release__pattern_set=pattern_set)
    if file := release_files.filter(format=format).first():
        return file.name, bytes(file.data)
    if set_file := SetFile.objects.filter(pattern_set=pattern_set, format=format).first():
        stored_file = EditablePatternFile.deserialise(bytes(set_file.packed), "")
        return stored_file.name, stored_file.data
    package = _build_package(pattern_set)
    if format in LIBHYPHEN_FORMATS and (libhyphen_set := pattern_set.for_libhyphen):
        package = replace(
            package, patterns=tuple(libhyphen_set.patterns.split()), exceptions=(), rules=libhyphen_set.rules
        )
    return export_package(format, package)


def _build_package(pattern_set: PatternSet) -> PatternPackage:
    project = pattern_set.project
    minimums = pattern_set.left, pattern_set.right
    round_ = getattr(pattern_set, "round", None) or project.rounds.first()
    return PatternPackage(
        tuple(pattern_set.patterns.split()),
        tuple(pattern_set.exceptions.split()),
        language=pattern_set.language,
        language_name=project.name,
        version=pattern_set.name,
        licence=pattern_set.licence,
        generation_minimums=minimums,
        typesetting_minimums=minimums,
        provenance_lines=tuple(format_credit_lines(collect_set_credits(pattern_set))),
        alphabet=round_.alphabet if round_ else "",
        runtime_minimums=None if is_external_set(pattern_set) else (project.left, project.right),
        rules=pattern_set.rules,
    )


def is_external_set(pattern_set: PatternSet) -> bool:
    """Return whether `pattern_set` is an imported or patched file, which is exported without edge guards."""
    return pattern_set.imported or hasattr(pattern_set, "file")


def collect_set_credits(pattern_set: PatternSet) -> list[Credit]:
    """Return the credits of the lists and pattern sets that `pattern_set` was made from."""
    pattern_set = pattern_set.parent_set or pattern_set
    if hasattr(pattern_set, "release"):
        return convert(pattern_set.release.facts["credits"], list[Credit])
    if hasattr(pattern_set, "round"):
        return _collect_round_credits(pattern_set.round)
    return [_build_set_credit(pattern_set)]


def _build_set_credit(pattern_set: PatternSet) -> Credit:
    return Credit(pattern_set.name, pattern_set.citation, pattern_set.licence, pattern_set.notice)


def _collect_round_credits(round_: Round) -> list[Credit]:
    if round_.is_patch and round_.base:
        # The lists only determined a few patterns. Their words are not in the file.
        return collect_set_credits(round_.base)
    training_lists = [settings for settings in round_.lists if settings.use == ListUse.TRAINING]
    credits = collect_credits(round_.project, [settings.id for settings in training_lists], round_.revision)
    set_ids = [round_.base_id, round_.related_id, *(settings.pinned_set_id for settings in training_lists)]
    for pattern_set in round_.project.pattern_sets.filter(pk__in=list(filter(None, set_ids))).order_by("pk"):
        credits += collect_set_credits(pattern_set)
    return merge_credits(round_.project, credits)


def merge_credits(project: Project, credits: list[Credit]) -> list[Credit]:
    """Return `credits` without duplicates. Imported patterns that hyphenated a list get their full notice."""
    imported_sets = project.pattern_sets.filter(imported=True).defer("patterns", "exceptions", "dic_rules")
    full_credits = {
        Credit(pattern_set.name, pattern_set.citation_with_notice, pattern_set.licence): _build_set_credit(
            pattern_set
        )
        for pattern_set in imported_sets
    }
    return list(dict.fromkeys(full_credits.get(credit, credit) for credit in credits))


def compute_shared_minimums(first_set: PatternSet, second_set: PatternSet) -> tuple[int, int]:
    """Return the larger left and right minimums of the two sets, within which they are comparable."""
    return max(first_set.left, second_set.left), max(first_set.right, second_set.right)


def get_pinned_set(word_list: WordList) -> PatternSet | None:
    """Return the set that `word_list` is pinned to, or None."""
    pin = Pin.objects.filter(word_list=word_list).select_related("pattern_set").first()
    return pin.pattern_set if pin else None


def save_pin(word_list: WordList, pattern_set: PatternSet) -> None:
    """Pin `word_list` to `pattern_set`."""
    word_list.pinned = True
    word_list.save(update_fields=["pinned"])
    Pin.objects.update_or_create(word_list=word_list, defaults={"pattern_set": pattern_set})


@transaction.atomic
def delete_pin(word_list: WordList, *, keep_predictions: bool = False) -> None:
    """Delete the pin of `word_list`. With `keep_predictions`, rounds leave its predictions unchanged."""
    word_list.pinned = keep_predictions
    word_list.save(update_fields=["pinned"])
    Pin.objects.filter(word_list=word_list).delete()
