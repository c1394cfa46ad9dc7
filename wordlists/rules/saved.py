"""Rules that are applied again after each prediction."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypedDict

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists import store
from wordlists.core.text import expressions
from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.spelling import compute_key
from wordlists.models import PolicyException, Project, Rule, Submission


class SavedRule(TypedDict):
    """A rule in the JSON form that a round stores."""

    search: str
    replacement: str
    exceptions: list[str]


def load_saved_rules(project: Project) -> list[SavedRule]:
    """Return the project's active rules, in the order in which they are applied."""
    return [
        SavedRule(search=rule.search, replacement=rule.replacement, exceptions=rule.active_exceptions)
        for rule in project.rules.active()
    ]


def find_saved_rule(project: Project, search: str, replacement: str) -> Rule | None:
    """Return the active rule of `project` with `search` and `replacement`, or None."""
    return project.rules.active().filter(search=search, replacement=replacement).first()


def add_policy_exceptions(rule: Rule, submission: Submission, keys: Iterable[str]) -> None:
    """Make `rule` skip `keys` for as long as `submission` is not undone."""
    PolicyException.objects.bulk_create(
        PolicyException(rule=rule, submission=submission, key=key) for key in keys
    )


def save_rule(
    project: Project,
    search: str,
    replacement: str,
    exceptions: Iterable[str] = (),
    note: str = "",
    author: User | None = None,
    submission: Submission | None = None,
) -> Rule:
    """Save a rule, or update the one with the same `search` and `replacement`.

    Raise InputError if it is invalid.
    """
    expressions.Replacement(search, replacement, project.language)
    keys = set(exceptions)
    with store.lock_project(project):
        rule, _is_new = project.rules.update_or_create(
            search=search,
            replacement=replacement,
            defaults={"note": note, "author": author, "submission": submission},
        )
        # A key that a policy added stays that policy's, so that its undo still removes it.
        policy_exceptions = rule.policy_exceptions.filter(submission__undone=False)
        policy_exceptions.exclude(key__in=keys).delete()
        rule.exceptions = sorted(keys.difference(policy_exceptions.values_list("key", flat=True)))
        rule.save(update_fields=["exceptions"])
    return rule


# A round calls `apply_saved_rules` for each of thousands of blocks.
_compile_replacement = lru_cache(maxsize=1024)(expressions.Replacement)


def apply_saved_rules(rules: Sequence[SavedRule], texts: list[str], language: str) -> list[str]:
    """Return `texts` after each of `rules` in turn. A word whose letters a rule would change is skipped."""
    if not rules:
        return texts
    texts = texts.copy()
    for rule in rules:
        try:
            changes = _compile_replacement(rule["search"], rule["replacement"], language).apply(
                texts, strict=False
            )
        except InputError as error:
            message = _("The saved rule “%(search)s” failed. %(error)s Remove it on the Rules page.")
            raise InputError(message % {"search": rule["search"], "error": error}) from error
        exceptions = set(rule["exceptions"] if changes else ())
        for index, marked in changes.items():
            text = to_plain_text(marked)  # a prediction has no kinds
            if not exceptions or compute_key(text, language) not in exceptions:
                texts[index] = text
    return texts
