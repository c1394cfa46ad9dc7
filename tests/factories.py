"""Factories for small projects, built through the product's own operations."""

from django.contrib.auth.models import User

from wordlists import store
from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.spelling import strip_breaks
from wordlists.formats.options import ReadOptions
from wordlists.importing.imports import import_file
from wordlists.importing.parsed_file import read_file
from wordlists.importing.settings import ImportSettings
from wordlists.models import Membership, Project, Role
from wordlists.projects.lists import build_list, create_project
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions


def make_project(name="Czech", language="cs", **fields):
    return create_project(Project(name=name, language=language, **fields))


def make_member(project, role=Role.LINGUIST, name=None):
    user = User.objects.create_user(name or role.name.lower())
    Membership.objects.create(project=project, user=user, role=role)
    return user


def add_words(word_list, words, file="words.wlh", **settings):
    """Import `words` (a file's bytes, or a whitespace-separated string) into `word_list`, and return the
    report.
    """
    data = words if isinstance(words, bytes) else "\n".join(words.split()).encode()
    parsed_file = read_file(data, file, ReadOptions(language=word_list.project.language))
    return import_file(word_list, parsed_file, ImportSettings(**settings))


def make_list(project, words="", name="main", use="training", file="words.wlh", **settings):
    word_list = build_list(project, name, use)
    word_list.save()
    if words:
        add_words(word_list, words, file, **settings)
        word_list.refresh_from_db()
    return word_list


def load_texts(word_list, revision=None):
    return [entry.text for entry in store.iter_entries(word_list, revision=revision)]


def review_words(project, user, *texts):
    save_decisions(
        project,
        user,
        [Decision(strip_breaks(to_plain_text(text)), Verdict.BREAKS, (text,)) for text in texts],
        add=True,
    )
