"""Exporting a list as a file. The same revision and options always give the same bytes."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from hyphsite.files import stream_zip
from wordlists import store
from wordlists.browse.query import Query, iter_matching_blocks
from wordlists.core.blocks import Entries, has_any_kinds, has_status
from wordlists.core.entries import HYPHENATED_STATUSES, VERIFIED_STATUSES, Status
from wordlists.exporting.differing_words import WordHyphenator, find_differing_words
from wordlists.exporting.export_formats import EXCEPTION_FORMATS, EXPORT_FORMATS
from wordlists.exporting.house_style import apply_house_style
from wordlists.exporting.wortliste_export import export_into_imported_wortliste
from wordlists.formats import writers
from wordlists.formats.batches import CitedSource
from wordlists.formats.options import ReadOptions
from wordlists.formats.provenance import PREDICTIONS_NOTICE
from wordlists.importing.edited_exports import record_export
from wordlists.models import STATUS_LABELS, Project, WordList
from wordlists.projects.credits import collect_credits, find_list_sources, format_credit_lines

MATCH_ALL_QUERY = Query()


def resolve_revision(
    project: Project, change_id: int | None = None, round_revision: int | None = None
) -> int:
    """Return the revision to export: `round_revision`, `change_id`, or the latest if both are None.

    Raise `InputError` if both are given, or if `project` has no change set `change_id`.
    """
    if change_id is not None and round_revision is not None:
        raise InputError(_("Choose a round or a change set, not both."))
    if round_revision is not None:
        return round_revision
    if change_id is not None and not project.changes.filter(pk=change_id).exists():
        raise InputError(_("The project has no change set %(change_id)d.") % {"change_id": change_id})
    return change_id or store.get_latest_revision(project)


class ListExport:
    """An export of the words that match `query`. `weights` applies to .wlh only.

    With `differing_from`, it has only the verified words that this hyphenator breaks differently. `left` and
    `right` replace the project's minimums, outside which an exception list has no break.

    Consume `iter_chunks` or `iter_archive_chunks` exactly once. That fills `counts`.
    """

    def __init__(
        self,
        word_list: WordList,
        format: str = "wlh",
        query: Query = MATCH_ALL_QUERY,
        *,
        revision: int | None = None,
        weights: bool = False,
        differing_from: WordHyphenator | None = None,
        left: int | None = None,
        right: int | None = None,
    ) -> None:
        if format not in EXPORT_FORMATS:
            message = _("There is no format “%(format)s”; choose from %(formats)s.")
            raise InputError(message % {"format": format, "formats": ", ".join(EXPORT_FORMATS)})
        self.word_list, self.query, self.differing_from = word_list, query, differing_from
        self.minimums = left or word_list.project.left, right or word_list.project.right
        self.revision = resolve_revision(word_list.project) if revision is None else revision
        self.filename = EXPORT_FORMATS[format].filename.format(word_list.slug)
        self.write = (
            writers.write_weighted_wlh if weights and format == "wlh" else EXPORT_FORMATS[format].write
        )
        self.is_exception_list = format in EXCEPTION_FORMATS
        self.has_breaks = format != "wls"
        self.is_whole_wortliste = format == "wortliste" and not (query.has_filters or differing_from)
        self.hides_predictions = self.has_breaks and not (
            EXPORT_FORMATS[format].marks_predictions or differing_from
        )
        self.statuses: tuple[Status, ...] = HYPHENATED_STATUSES
        if not EXPORT_FORMATS[format].needs_breaks:
            self.statuses = query.statuses or (Status.BARE, *HYPHENATED_STATUSES)
        elif not set(query.statuses) <= set(HYPHENATED_STATUSES):
            raise InputError(_("Bare and excluded words can only be exported as .wls or .csv."))
        if differing_from:
            if not set(query.statuses) <= set(VERIFIED_STATUSES):
                raise InputError(_("Only sourced and reviewed words are compared with patterns."))
            self.statuses = VERIFIED_STATUSES
        self.counts = Counter[Status]()  # of the matching words, written or not, without `agreeing_count`
        self.agreeing_count = 0  # of the verified words that `differing_from` breaks as listed

    @property
    def word_count(self) -> int:
        """The number of words written so far."""
        return sum(self.counts[status] for status in self.statuses)

    @property
    def summary(self) -> str:
        def format_counts(is_written: bool) -> str:
            return ", ".join(
                f"{self.counts[status]} {label}"
                for status, label in STATUS_LABELS.items()
                if (status in self.statuses) == is_written
            )

        message = _("Words written: %(word_count)d (%(written)s). Left out: %(omitted)s.")
        if self.differing_from:
            message += " " + _("Words that the patterns already break as listed: %(agreeing_count)d.")
        return message % {
            "word_count": self.word_count,
            "agreeing_count": self.agreeing_count,
            "written": format_counts(True),
            "omitted": format_counts(False) or 0,
        }

    @property
    def credits(self) -> str:
        """The text of the credits file. It is a separate file because patgen does not accept comments.

        Read it after the chunks, because it states whether they have predictions.
        """
        project = self.word_list.project
        title = f"The word list “{self.word_list.name}” of {project.name} was made from:"
        sources = format_credit_lines(collect_credits(project, [self.word_list.pk], self.revision))
        notice = ["", PREDICTIONS_NOTICE] if self.hides_predictions and self.counts[Status.PREDICTED] else []
        return "\n".join(
            [title, "", *(sources or ["Words that the project's members typed in."]), *notice, ""]
        )

    def iter_chunks(self) -> Iterator[bytes]:
        """Yield the bytes of the file. If the format has breaks, record the exported revision."""
        if self.has_breaks:  # recorded first, because the consumer may read only the start of the file
            record_export(self.word_list, self.revision)
        if self.is_whole_wortliste and (
            data := export_into_imported_wortliste(self.word_list, self.revision)
        ):
            deque(self._iter_blocks(), maxlen=0)  # fills `counts`
            yield data
            return
        yield from self.write(self._iter_blocks(), self._build_context())

    def iter_archive_chunks(self) -> Iterator[bytes]:
        """Return the chunks of a zip archive of the file and its credits."""

        def iter_credits() -> Iterator[bytes]:
            yield self.credits.encode()

        return stream_zip([(self.filename, self.iter_chunks()), ("CREDITS.txt", iter_credits())])

    def _build_context(self) -> writers.ExportContext:
        project = self.word_list.project
        sources = {
            source.pk: CitedSource(
                source.name, source.citation, source.licence, source.sha256, source.predicted
            )
            for source in project.sources.order_by("pk")
        }
        credited_source_ids = [
            source.pk for source in find_list_sources(project, [self.word_list.pk], self.revision)
        ]
        wortliste_options = {
            source.pk: msgspec.convert(source.options, ReadOptions)
            for source in project.sources.filter(options__format="wortliste")
        }
        return writers.ExportContext(
            sources,
            credited_source_ids,
            lambda pk: User.objects.get(pk=pk).get_username(),
            wortliste_options,
            self.write == writers.write_csv and self._has_break_kinds(),
            self.write == writers.write_csv and self._has_value("stems"),
            self.write == writers.write_csv and self._has_value("is_loanword", [Status.REVIEWED]),
            project.language,
            self.minimums,
        )

    def _has_value(self, field_name: str, statuses: Sequence[Status] = ()) -> bool:
        """Return whether any entry, with one of `statuses` if they are given, has a value in `field_name`."""
        blocks = store.iter_blocks(self.word_list, revision=self.revision, statuses=statuses)
        return any(entries.has_value(field_name).any() for entries in blocks)

    def _has_break_kinds(self) -> bool:
        project = self.word_list.project
        project.refresh_from_db(fields=["marks_kinds"])  # the revision may be newer than the instance
        if project.marks_kinds or self.revision >= store.get_latest_revision(project):
            return project.marks_kinds
        # An earlier revision may predate the disabling of the setting.
        return any(map(has_any_kinds, store.iter_blocks(self.word_list, revision=self.revision)))

    def _drop_agreeing_words(self, entries: Entries) -> Entries:
        """Return `entries` without the verified ones that `differing_from` breaks as listed."""
        if not self.differing_from:
            return entries
        is_verified, is_agreeing = has_status(entries, VERIFIED_STATUSES), np.zeros(len(entries), bool)
        if is_verified.any():
            is_agreeing[is_verified] = ~find_differing_words(entries[is_verified], self.differing_from)
        self.agreeing_count += int(is_agreeing.sum())
        return entries[~is_agreeing]

    def _iter_blocks(self) -> Iterator[Entries]:
        """Yield the non-empty blocks of entries to write, and update `counts`."""
        blocks = iter_matching_blocks(self.word_list, self.query, revision=self.revision)
        if self.is_exception_list:
            blocks = apply_house_style(blocks, self.word_list, self.revision)
        for matches in blocks:
            entries = self._drop_agreeing_words(matches)
            counts = np.bincount(entries.get_numbers("status")).tolist()
            self.counts.update({Status(status): count for status, count in enumerate(counts) if count})
            if selected := entries[has_status(entries, self.statuses)]:
                yield selected
