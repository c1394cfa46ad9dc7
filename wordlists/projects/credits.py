"""The sources of a list's words, and their licences."""

import re
from collections.abc import Iterable

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _
from msgspec import Struct

from wordlists.models import ChangeSet, ChangeSetKind, Preparation, Project, Source
from wordlists.models.history import NON_DECISION_KINDS

# A licence gets no warning only if each of its parts, joined by "and", fully matches this pattern.
PERMISSIVE_LICENCE = re.compile(
    r"(the )?(mit|isc|unlicense|cc ?0|cc by|public domain|apache|lppl|0?bsd( \d clause)?|\d clause bsd)"
    r"( licen[cs]e)?( v?[\d.]+c?)?( international| universal)?"
)


class Credit(Struct, frozen=True):
    """The attribution of one source."""

    name: str
    citation: str = ""
    licence: str = ""
    notice: str = ""

    @property
    def licence_warning(self) -> str:
        """What to consider before distributing patterns made from this source.

        Empty if attribution is enough.
        """
        licence = " ".join(re.sub("[-‐–_,()]", " ", self.licence.lower()).split())
        if not licence:
            return _("No licence is stated, so you may have no right to pass it on.")
        if re.search(r"\bnc\b|non ?commercial", licence):
            return _("It forbids commercial use, which TeX Live and LibreOffice do not accept.")
        if re.search(r"\bnd\b|no ?deriv", licence):
            return _("It forbids derived works.")
        if all(map(PERMISSIVE_LICENCE.fullmatch, licence.split(" and "))):
            return ""
        if re.search(r"\bsa\b|share ?alike|gpl|gfdl|\bmpl\b|odbl", licence):
            return _("Derived works may have to carry the same licence.")
        return _("This is not a licence known to allow every use. Read its terms.")


def find_list_sources(project: Project, list_ids: Iterable[int], revision: int) -> list[Source]:
    """Return the sources imported or merged into `list_ids`, and not wholly undone, at `revision`."""
    list_ids = list(list_ids)
    changes = project.changes.filter(pk__lte=revision, kind__in=NON_DECISION_KINDS)
    undone_ids = set()
    undos = changes.filter(kind=ChangeSetKind.UNDO)
    fields = "pk", "reversal__reverted_changes", "reversal__reverted_changes__kind", "reversal__skipped_count"
    for undo, target, kind, skipped_count in undos.order_by("-pk").values_list(*fields):
        # A source must still be credited if an undo skipped some of its words.
        if undo not in undone_ids and (kind == ChangeSetKind.UNDO or not skipped_count):
            undone_ids.add(target)
    # A subquery for each change set. A join could start from the lists, which link to every decision.
    links = ChangeSet.word_lists.through.objects.filter(changeset=OuterRef("pk"), wordlist__in=list_ids)
    imports = changes.alias(link=Subquery(links.values("pk")[:1])).filter(link__isnull=False)
    merges = Preparation.objects.filter(change__lte=revision, new_list__in=list_ids)
    change_source_pairs = [
        *imports.exclude(source=None).values_list("pk", "source"),
        *imports.filter(cited__isnull=False).values_list("pk", "cited"),
        *merges.values_list("change", "sources"),
    ]
    active_source_ids = {source for change, source in change_source_pairs if change not in undone_ids}
    return list(Source.objects.filter(pk__in=active_source_ids).order_by("pk"))


def collect_credits(project: Project, list_ids: Iterable[int], revision: int) -> list[Credit]:
    """Return the distinct credits of the sources of the lists `list_ids` at `revision`."""
    sources = find_list_sources(project, list_ids, revision)
    return list(dict.fromkeys(Credit(source.name, source.citation, source.licence) for source in sources))


def format_credit_lines(credits: Iterable[Credit]) -> list[str]:
    """Return `credits` as lines for exported files, which are always in English."""
    lines = []
    for credit in credits:
        lines.append(f"Source: {'; '.join(filter(None, [credit.name, credit.citation]))}")
        lines.append(f"  Licence: {credit.licence or 'not stated'}")
        lines += [f"  {line}" for line in credit.notice.splitlines()]
    return lines
