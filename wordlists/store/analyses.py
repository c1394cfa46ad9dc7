"""Storing the results of jobs. Long tables are split into chunks, which a page loads one at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.db import transaction

from hyphsite import jobs
from hyphsite.files import compress_bytes, decompress_bytes
from wordlists.models import Analysis, AnalysisChunk, AnalysisTopic, Project

ROWS_PER_CHUNK = 100
# How many of a project's newest analyses of each topic are kept.
RETAINED_COUNTS = {
    AnalysisTopic.PATTMP: 3,
    AnalysisTopic.PATTERN: 200,
    AnalysisTopic.HEALTH: 1000,
    AnalysisTopic.LISTS: 1000,
    AnalysisTopic.BLIND: 1000,
    AnalysisTopic.DOCUMENT: 100,
}
DEFAULT_RETAINED_COUNT = 20


def save_analysis(analysis: Analysis, groups: Mapping[str, Sequence[Any]] | None = None) -> Analysis:
    """Save `analysis` and its `groups` of rows. It replaces an earlier one with the same non-empty subject.

    The oldest analyses of its topic beyond the retained count are deleted.
    """
    groups = groups or {}
    analysis.result["uses"] = analysis.current_uses
    analysis.counts = {group: len(rows) for group, rows in groups.items()}
    chunks = [
        AnalysisChunk(
            analysis=analysis,
            group=group,
            number=number,
            packed=_pack_rows(rows[offset : offset + ROWS_PER_CHUNK]),
        )
        for group, rows in groups.items()
        for number, offset in enumerate(range(0, len(rows), ROWS_PER_CHUNK))
    ]
    with transaction.atomic():
        jobs.confirm_commit()
        same_topic = analysis.project.analyses.filter(topic=analysis.topic)
        if analysis.subject:
            same_topic.filter(subject=analysis.subject).delete()
        analysis.save()
        retained_count = RETAINED_COUNTS.get(AnalysisTopic(analysis.topic), DEFAULT_RETAINED_COUNT)
        same_topic.filter(pk__in=list(same_topic.values_list("pk", flat=True)[retained_count:])).delete()
        AnalysisChunk.objects.bulk_create(chunks, batch_size=500)
    return analysis


def format_subject(*parts: object) -> str:
    """Return the `Analysis.subject` that `parts` identify."""
    return " ".join(map(str, parts))


def find_analysis(project: Project, topic: AnalysisTopic, *parts: object) -> Analysis | None:
    """Return the newest analysis of `topic` whose subject is made of `parts`, or None."""
    return project.analyses.filter(topic=topic, subject=format_subject(*parts)).first()


def load_chunk(analysis: Analysis, group: str, number: int) -> list[Any]:
    """Return the rows in chunk `number` of `group`; empty if there is no such chunk."""
    packed = analysis.chunks.filter(group=group, number=number).values_list("packed", flat=True).first()
    return _unpack_rows(packed) if packed else []


def load_rows(analysis: Analysis, group: str) -> list[Any]:
    """Return all the rows of `group`."""
    chunks = analysis.chunks.filter(group=group).order_by("number").values_list("packed", flat=True)
    return [row for packed in chunks for row in _unpack_rows(packed)]


def _pack_rows(rows: Sequence[Any]) -> bytes:
    return compress_bytes(msgspec.msgpack.encode(rows))


def _unpack_rows(packed: bytes | memoryview) -> list[Any]:
    return msgspec.msgpack.decode(decompress_bytes(packed), type=list[Any])
