"""Pattern sets, their files and manual edits, and the pins of lists to them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from patterns.engine.dic_rules import DicRules
from patterns.engine.explanation import Explanation
from patterns.formats.package import format_better_tag
from wordlists.core.text.spelling_changes import SpellingChange
from wordlists.models import ChangeSet, Project, WordList

if TYPE_CHECKING:
    from patterns.engine.hyphenator import Hyphenator


class PatternSet(models.Model):
    """A trained or imported set of patterns and exceptions. Its patterns are immutable."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pattern_sets")
    name = models.CharField(_("name"), max_length=200)
    patterns = models.TextField()  # one per line
    exceptions = models.TextField(blank=True)  # hyphenated words, one per line
    dic_rules = models.TextField(blank=True)  # DicRules as JSON, if it has any
    # Its derived sets, if it was trained on breaks with kinds. The .dic and .oxt formats export the first.
    for_libhyphen = models.OneToOneField("self", models.SET_NULL, null=True, related_name="libhyphen_of")
    better = models.OneToOneField("self", models.SET_NULL, null=True, related_name="better_of")
    size = models.PositiveIntegerField()
    left = models.PositiveSmallIntegerField()
    right = models.PositiveSmallIntegerField()
    imported = models.BooleanField(default=False)
    citation = models.CharField(_("source"), max_length=1000, blank=True)
    licence = models.CharField(_("licence"), max_length=200, blank=True)
    notice = models.TextField(blank=True)  # its authors' credit and licence text, verbatim
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("pattern_set", args=[self.project.slug, self.pk])

    @property
    def revision(self) -> int | None:
        """The revision of the round or release that produced this set, or None if it has neither."""
        primary_set = self.parent_set or self
        producer = getattr(primary_set, "round", None) or getattr(primary_set, "release", None)
        return producer.revision if producer else None

    @property
    def parent_set(self) -> "PatternSet | None":
        """The set from which this one is derived, or None."""
        return getattr(self, "libhyphen_of", None) or getattr(self, "better_of", None)

    @property
    def language(self) -> str:
        """The language tag of its exported files."""
        return (
            format_better_tag(self.project.language) if hasattr(self, "better_of") else self.project.language
        )

    @property
    def citation_with_notice(self) -> str:
        """The citation for the Source of a list that this set hyphenated, truncated to 1,000 characters."""
        return " ".join([self.citation, *self.notice.split()]).strip()[:1000]

    @property
    def rules(self) -> DicRules | None:
        return _decode_rules(self.dic_rules)

    @staticmethod
    def serialise_patterns(patterns: Sequence[str], rules: DicRules | None) -> dict[str, Any]:
        """Return the model field values that store `patterns` and `rules`."""
        return {
            "patterns": "\n".join(patterns),
            "dic_rules": msgspec.json.encode(rules).decode() if rules else "",
            "size": len(patterns) + (rules.pattern_count if rules else 0),
        }

    def get_hyphenator(self, minimums: tuple[int, int] | None = None) -> "Hyphenator":
        """Return a cached hyphenator for this set. `minimums` overrides its left and right minimums."""
        left, right = minimums or (self.left, self.right)
        return _build_hyphenator(
            self.patterns, self.exceptions, left, right, self.project.language, self.dic_rules
        )

    def compute_hyphenations(
        self, spellings: Sequence[str]
    ) -> list[tuple[tuple[int, ...], list[SpellingChange]]]:
        """Return the breaks and spelling changes of each of `spellings`, as `Hyphenator.readings` does.

        A word with a spelling change is hyphenated by the derived set for libhyphen.
        """
        tex_set: PatternSet = getattr(self, "libhyphen_of", self)
        if not tex_set.for_libhyphen:
            return self.get_hyphenator().readings(spellings)
        results_per_set = (
            pattern_set.get_hyphenator().readings(spellings)
            for pattern_set in (tex_set, tex_set.for_libhyphen)
        )
        hyphenations = []
        for (tex_breaks, _tex_changes), (breaks, changes) in zip(*results_per_set, strict=True):
            # The file also makes TeX's break right after a change, as in `ru{ï/-i}-ne`. LibreOffice uses
            # it, but libhyphen leaves it out of the word that it prints, and so does our hyphenator.
            breaks_after_changes = {change.end for change in changes if change.end in tex_breaks} - {
                change.gap for change in changes
            }
            selected_breaks = breaks if changes or self != tex_set else tex_breaks
            hyphenations.append((tuple(sorted({*selected_breaks, *breaks_after_changes})), changes))
        return hyphenations

    def explain(self, spelling: str) -> tuple["PatternSet", Explanation]:
        """Return the set that hyphenates `spelling` in `compute_hyphenations`, and its explanation."""
        breaks, changes = self.compute_hyphenations([spelling])[0]
        deciding_set = (changes and self.for_libhyphen) or self
        return deciding_set, replace(deciding_set.get_hyphenator().explain(spelling), breaks=breaks)


def _decode_rules(rules_json: str) -> DicRules | None:
    return msgspec.json.decode(rules_json, type=DicRules) if rules_json else None


@lru_cache(maxsize=4)
def _build_hyphenator(
    patterns: str, exceptions: str, left: int, right: int, language: str, rules_json: str
) -> "Hyphenator":
    from patterns.engine.hyphenator import Hyphenator  # numba is slow to load, and few pages need it

    return Hyphenator(patterns.split(), exceptions.split(), left, right, language, _decode_rules(rules_json))


class SetFile(models.Model):
    """The exact file of a set: an imported file, a patched base file, or a stored TeX export."""

    pattern_set = models.OneToOneField(PatternSet, models.CASCADE, primary_key=True, related_name="file")
    format = models.CharField(max_length=3)
    packed = models.BinaryField()  # a packed EditablePatternFile

    def __str__(self) -> str:
        return f"file of {self.pattern_set}"


class PatternEdit(models.Model):
    """A manual edit of a base file. Its change set has the author and the note, and can be undone."""

    change = models.OneToOneField(ChangeSet, models.CASCADE, primary_key=True, related_name="pattern_edit")
    pattern_set = models.ForeignKey(PatternSet, models.PROTECT, related_name="edits")
    edit = models.JSONField()  # an Edit

    def __str__(self) -> str:
        return f"edit {self.pk}"


class Pin(models.Model):
    """The pattern set that hyphenates a list while the list is pinned."""

    word_list = models.OneToOneField(WordList, models.CASCADE, primary_key=True)
    pattern_set = models.ForeignKey(PatternSet, models.PROTECT, related_name="pins")

    def __str__(self) -> str:
        return f"{self.word_list} pinned to {self.pattern_set}"
