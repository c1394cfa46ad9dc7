from wordlists import store
from wordlists.models import Upload
from wordlists.prepare.runner import apply_preparation, create_preparation, preview_preparation


def run_preparation(word_list, operation, table=None, **answers):
    """Preview and apply `operation`, and return the report.

    Assert that the preview writes nothing and has the same counts.
    """
    project = word_list.project
    upload = table and Upload.create_from_bytes(project, "table.tsv", table.encode())
    preparation = create_preparation(word_list, operation, answers, upload)
    before = store.get_latest_revision(project), project.word_lists.count(), project.sources.count()
    preview_report = preview_preparation(preparation)
    assert (store.get_latest_revision(project), project.word_lists.count(), project.sources.count()) == before
    report = apply_preparation(preparation)
    assert report.counts == preview_report.counts
    assert project.changes.filter(pk__gt=before[0]).count() == bool(preview_report.changes)
    return report


def build_frequency_file(**frequencies):
    return "".join(f"{word} {count}\n" for word, count in frequencies.items()).encode()
