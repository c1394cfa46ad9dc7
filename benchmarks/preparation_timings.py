"""The part of parts/workshop.py that runs inside its site. Prints each row as JSON."""

import json
import os
import sys
from pathlib import Path

import django

from benchmarks.measurement import time_call
from hyphsite.cli import configure_process


def time_once(function, *arguments):
    return time_call(function, *arguments, repeats=1)[0]


def iter_rows(forms_path):
    from wordlists import store
    from wordlists.history.undo import undo
    from wordlists.models import Upload
    from wordlists.prepare.comparison import compare_lists
    from wordlists.prepare.health import compute_health_report
    from wordlists.prepare.operations import OPERATIONS
    from wordlists.prepare.runner import apply_preparation, create_preparation, preview_preparation
    from wordlists.projects.lists import find_list
    from wordlists.rules.application import RuleRequest, apply_rule

    main_list, other_list = find_list("cs/main"), find_list("cs/other")
    project = main_list.project
    options = {name: {"lists": [other_list.pk]} for name in ("known", "subtract", "intersect")}
    options["attested"] = {"least": 3}
    options["merge"] = {"weight_main": 2, "weight_other": 1, "name": "merged"}
    forms = Upload.create_from_bytes(project, forms_path.name, forms_path.read_bytes())

    def time_undo(title, change, **seconds):
        return f"{title}: {change.size:,} entries", seconds | {"undo": time_once(undo, change, None)}

    yield (
        "health report",
        {"report": time_once(compute_health_report, main_list, store.get_latest_revision(project))},
    )
    yield (
        "compare two lists",
        {"report": time_once(compare_lists, main_list, other_list, store.get_latest_revision(project))},
    )
    for rule in ("-ho$", "ho"), (r"-(\C\V)$", r"\1"):
        apply_seconds = time_once(apply_rule, main_list, RuleRequest(*rule), None)
        yield time_undo("rule `{}` → `{}`".format(*rule), project.changes.latest("pk"), apply=apply_seconds)
    for name, operation in OPERATIONS.items():
        if name != "stems":  # it needs a Hunspell dictionary
            preparation = create_preparation(
                main_list, name, options.get(name, {}), forms if operation.needs_file else None
            )
            seconds = {
                "preview": time_once(preview_preparation, preparation),
                "apply": time_once(apply_preparation, preparation),
            }
            yield time_undo(operation.label.lower(), preparation.change, **seconds)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hyphsite.settings"
    configure_process(is_long_running=True)  # as in a worker
    django.setup()
    for row in iter_rows(Path(sys.argv[1])):
        print(json.dumps(row))
