"""The names and slugs of projects and lists. A slug never changes."""

import hashlib
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

import regex
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from wordlists.models import Project, WordList

MAX_SLUG_LENGTH = 50

NamedModel = TypeVar("NamedModel", bound=Project | WordList)


def slugify(name: str) -> str:
    """Return the slug of `name`: `Česká řeč, 1.10` gives `česká-řeč-1-10`.

    Names with equal slugs count as equal. Django's own function drops combining marks, which are the vowels
    of many scripts.
    """
    text = unicodedata.normalize("NFKC", name).replace("İ", "i").lower()
    text = regex.sub(r"(?<=\d)\p{P}(?=\d)", "-", text)
    text = "".join(regex.findall(r"[\p{L}\p{N}]\p{M}*|[-_\s]", text))
    slug: str = regex.sub(r"[-\s]+", "-", text).strip("-_")
    if len(slug) <= MAX_SLUG_LENGTH:
        return slug
    return f"{slug[: MAX_SLUG_LENGTH - 9]}-{hashlib.sha256(slug.encode()).hexdigest()[:8]}"


def normalize_visible_text(name: str) -> str:
    """Return `name` as a page displays it: in NFKC, with single spaces and no invisible characters."""
    text = regex.sub(r"\p{Default_Ignorable_Code_Point}|(?!\s)\p{Cc}", "", name)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def require_slug(name: str) -> str:
    """Return the slug of `name`. Raise InputError if it is empty."""
    if not (slug := slugify(name)):
        raise InputError(_("The name “%(name)s” needs a letter or a digit.") % {"name": name})
    return slug


def find_by_name(instances: Iterable[NamedModel], name: str) -> NamedModel | None:
    """Return the instance with the slug or name `name`, or None. Raise InputError if several match."""
    candidates, slug = list(instances), slugify(name)
    matches = [instance for instance in candidates if instance.slug == name] or [
        instance for instance in candidates if slug and slug in (instance.slug, slugify(instance.name))
    ]
    if len(matches) > 1:
        message = _("“%(name)s” could mean more than one. Give its URL name: %(slugs)s.")
        raise InputError(message % {"name": name, "slugs": ", ".join(instance.slug for instance in matches)})
    return matches[0] if matches else None


def validate_name(instance: Project | WordList, name: str) -> None:
    """Raise InputError if `name` would also identify another project, or another list of the same project."""
    slug = require_slug(name)
    siblings = (
        Project.objects
        if isinstance(instance, Project)
        else WordList.objects.filter(project=instance.project_id)
    )
    for other in siblings.exclude(pk=instance.pk):
        if slug not in (other.slug, slugify(other.name)):
            continue
        if other.deleted_at:
            message = _("“%(other)s” is deleted. Bring it back, or choose another name.")
        elif slug == slugify(other.name):
            message = _("There is already one called “%(other)s”.")
        else:
            message = _("“%(slug)s” is the URL name of “%(other)s”. Choose another name.")
        raise InputError(message % {"other": other.name, "slug": slug})
