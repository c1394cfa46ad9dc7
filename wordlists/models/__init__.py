"""The models of projects, word lists, their history and their review."""

from wordlists.models.analyses import Analysis, AnalysisChunk, AnalysisTopic
from wordlists.models.history import (
    ChangeSet,
    ChangeSetKind,
    FileVersion,
    PagePatch,
    Reversal,
    Sentences,
    Source,
)
from wordlists.models.lists import (
    STATUS_LABELS,
    ExportedRevision,
    ListContents,
    ListUse,
    SortBucket,
    WordList,
)
from wordlists.models.operations import PendingImport, PolicyException, Preparation, Rule, Upload
from wordlists.models.projects import MAX_HYPHEN_MINIMUM, Membership, Project, Role
from wordlists.models.reports import Report, ReportState
from wordlists.models.review import (
    AUDIT_SAMPLE,
    NAMED_QUEUES,
    Comment,
    DownloadedRow,
    ExampleSample,
    Lease,
    Queue,
    QueueState,
    ReviewItem,
    Submission,
    Vote,
)

__all__ = [
    "AUDIT_SAMPLE",
    "MAX_HYPHEN_MINIMUM",
    "NAMED_QUEUES",
    "STATUS_LABELS",
    "Analysis",
    "AnalysisChunk",
    "AnalysisTopic",
    "ChangeSet",
    "ChangeSetKind",
    "Comment",
    "DownloadedRow",
    "ExampleSample",
    "ExportedRevision",
    "FileVersion",
    "Lease",
    "ListContents",
    "ListUse",
    "Membership",
    "PagePatch",
    "PendingImport",
    "PolicyException",
    "Preparation",
    "Project",
    "Queue",
    "QueueState",
    "Report",
    "ReportState",
    "Reversal",
    "ReviewItem",
    "Role",
    "Rule",
    "Sentences",
    "SortBucket",
    "Source",
    "Submission",
    "Upload",
    "Vote",
    "WordList",
]
