"""Describes why the check of a document doubts a word."""

from django.utils.translation import gettext_lazy as _

# By the stored values of `patterns.documents.findings.Reason`.
FINDING_TEMPLATES = {
    "house_word": _("The house style never breaks this word."),
    "name": _("The house style never breaks a name."),
    "listed": _("A list or a decision breaks it otherwise."),
    "model": _("An error is %(percent)d%% likely, judging by similar words."),
}


def describe_finding(reason: str, probability: float) -> str:
    """Return a sentence for `reason`. `probability` is that of an error, from 0 to 1."""
    return FINDING_TEMPLATES[reason] % {"percent": min(round(100 * probability), 99)}
