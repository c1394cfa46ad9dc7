"""Extracts the messages that `hyphsite.server.languages.TRANSLATED_ROUTES` can show."""

import ast
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[2]
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext")},
    "gettext_noop": None,
}

# Glob patterns in templates/. The templates that these extend or include are added.
TEMPLATES = """
    40*.html accounts/account.html accounts/expired.html accounts/join.html accounts/locked.html
    accounts/password.html accounts/reset.html accounts/sign_in.html accounts/sign_up.html jobs/*.html
    loop/projects.html loop/overview.html loop/letters.html lab/running_text.html lab/explanation.html
    review/queues.html review/desk.html review/card.html review/table.html proofreading/*.html
    review/thread.html review/discussion.html review/waiting.html reports/*.html
    releases/public.html releases/report.html lab/usage.html startup/*.html
"""
# Glob patterns of modules, each with the top-level names to extract from. No name means the whole module.
MODULES = {
    "hyphsite/accounts/forms.py": "",
    "hyphsite/accounts/users.py": "",
    "hyphsite/accounts/views.py": """
        account revoke_token change_password first_maintainer sign_up choose_password handle_expired_link""",
    "hyphsite/server/middleware.py": "LimitsMiddleware server_error",
    "patterns/formats/writer.py": "",
    "patterns/loop/letters.py": "",
    "patterns/loop/progress.py": "",
    "patterns/loop/status.py": "",
    "patterns/loop/views.py": "overview",
    "patterns/models/rounds.py": "Round",
    "patterns/proofreading/*.py": "",
    "patterns/releases/public.py": "",
    "patterns/templatetags/lab.py": "render_text_scores",
    "patterns/training/freshness.py": "StaleReason describe_release_staleness",
    "wordlists/core/text/*.py": "",
    "wordlists/history/undo.py": "UndoResult",
    "wordlists/models/lists.py": "ListUse",
    "wordlists/models/projects.py": "Role",
    "wordlists/models/review.py": "",
    "wordlists/projects/views/members.py": "join",
    "wordlists/projects/views/projects.py": "job_cancel",
    "wordlists/projects/web.py": "check_role",
    "wordlists/review/*/*.py": "",
    "wordlists/review/submissions.py": "add_comment",
    "wordlists/review/thread_views.py": "",
    "wordlists/review/views.py": "QueueFilterForm",
    "wordlists/review/withdrawal.py": "",
    "wordlists/store/write.py": "write_bulk",
    "wordlists/templatetags/*.py": "",
}


def extract_messages() -> Catalog:
    """Return a template catalogue with the messages of TEMPLATES and MODULES."""
    catalogue = Catalog()
    for path, source in sorted([*_iter_template_sources(), *_iter_module_sources()]):
        if "_(" not in source and "gettext" not in source:
            continue
        location = path.relative_to(ROOT).as_posix(), 1
        for _line, message, _comments, context in extract("python", BytesIO(source.encode()), KEYWORDS):
            catalogue.add(message, locations=[location], context=context)
    return catalogue


def _iter_template_sources() -> Iterator[tuple[Path, str]]:
    """Yield each template that TEMPLATES reach, and its messages as Python calls."""
    directory = ROOT / "templates"
    paths = [path for pattern in TEMPLATES.split() for path in _find_files(directory, pattern)]
    for path in paths:
        source = path.read_text("utf-8")
        names = re.findall(r'{% (?:extends|include) "(.+?)"', source)
        paths += {directory / name for name in names}.difference(paths)
        yield path, re.sub(r"(?m)^\s+", "", templatize(source))


def _iter_module_sources() -> Iterator[tuple[Path, str]]:
    """Yield each of MODULES, and the source of its selected definitions."""
    for pattern, names in MODULES.items():
        for path in _find_files(ROOT, pattern):
            source = path.read_text("utf-8")
            if names:
                nodes = {getattr(node, "name", ""): node for node in ast.parse(source).body}
                if missing_names := set(names.split()) - nodes.keys():
                    raise LookupError(f"{pattern} does not define {sorted(missing_names)}. Update MODULES.")
                source = "\n".join(ast.unparse(nodes[name]) for name in names.split())
            yield path, source


def _find_files(directory: Path, pattern: str) -> list[Path]:
    """Return the files in `directory` that match `pattern`. Raise LookupError if there are none."""
    if not (paths := list(directory.glob(pattern))):
        raise LookupError(f"No file in {directory} matches {pattern!r}. Update TEMPLATES or MODULES.")
    return paths
