"""A driver that imports, syncs and writes back a user's file through the management commands."""

import io

from django.core.management import call_command

from tests.factories import load_texts, make_member, review_words
from wordlists import store
from wordlists.projects.lists import find_list
from wordlists.review.decisions.verdicts import Decision, Verdict
from wordlists.review.decisions.writer import save_decisions


class CommandRunner:
    """Runs commands on one list.

    `output` is the last command's output. `content` is bytes, or text saved as UTF-8.
    """

    def __init__(self, directory, project):
        self.directory, self.project, self.user = directory, project, make_member(project, name="keeper")
        self.list_path, self.path = f"{project.slug}/main", None

    def run_command(self, *arguments):
        buffer = io.StringIO()
        call_command(*map(str, arguments), stdout=buffer, stderr=buffer)
        self.output = buffer.getvalue()
        return self.output.splitlines()[-1].removeprefix(f"{self.list_path}: ")

    def save_file(self, content, name=None):
        self.path = self.directory / name if name else self.path or self.directory / "words.wlh"
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path

    def import_file(self, content, *options, name=None):
        return self.run_command("import_list", self.list_path, self.save_file(content, name), *options)

    def import_other_file(self, content, *options, name="other.wlh"):
        current_path = self.path
        self.import_file(content, *options, name=name)
        self.path = current_path

    def sync_file(self, content, *options, name=None):
        return self.import_file(content, "--sync", *options, name=name)

    def write_back(self, *options):
        self.run_command(
            "export_list", self.list_path, "--into", self.path, "-o", self.directory / "out", *options
        )
        return (self.directory / "out").read_bytes()

    def write_back_text(self, *options):
        return self.write_back(*options).decode()

    def review_words(self, words):
        review_words(self.project, self.user, *words.split())

    def exclude_words(self, *words):
        save_decisions(self.project, self.user, [Decision(word, Verdict.NOT_A_WORD) for word in words])

    @property
    def word_list(self):
        return find_list(self.list_path)

    @property
    def words(self):
        return " ".join(load_texts(self.word_list))

    def get_entry(self, key):
        return store.get_entry(self.word_list, key)

    def get_conflicts(self, key):
        return [
            "removed" if conflict.removed else conflict.text
            for conflict in self.get_entry(key).conflicting_hyphenations
        ]
