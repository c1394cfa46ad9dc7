"""A project with one of every resource that a URL can identify."""

from django.core.files.uploadedfile import SimpleUploadedFile

from hyphsite import jobs
from hyphsite.accounts import links
from hyphsite.accounts.models import Link, LinkPurpose
from patterns.documents.project_check import check_document
from patterns.engine.recipe import PROFILES, Recipe
from patterns.engine.tuning.goals import Goal
from patterns.lab import cross_validation, tuning
from patterns.lab.comparison.sets import compare_sets
from patterns.loop.rounds import run_round
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.releases.tasks import build_kit
from patterns.training.base_file import set_base_file
from patterns.training.pattern_sets import import_patterns
from tests.factories import make_list, make_member, make_project
from tests.synthetic_words import generate_words
from wordlists.exporting.tasks import write_into_upload
from wordlists.models import PendingImport, Preparation, Role, Upload
from wordlists.prepare.tasks import analyse_list
from wordlists.projects.lists import soft_delete
from wordlists.review.decisions.writer import find_or_build_submission
from wordlists.rules.saved import save_rule

# These are the same in every project.
CONSTANTS = {"queue": "conflicts", "extension": "csv", "format": "tex", "profile_format": "in"}
CONSTANTS |= {"group": "broken", "name": "frequent", "page_slug": "changelog", "filename": "desk.png"}


def make_populated_project(name, rounds):
    """Return a project and its resources, keyed as in tests/access/routes.py.

    Each resource's own name contains `name`.
    """
    project = make_project(name, publishes_releases=True, takes_reports=True)
    maintainer = make_member(project, Role.MAINTAINER, f"{name}-maintainer")
    member = make_member(project, Role.VIEWER, f"{name}-member")
    words = generate_words(600, seed=rounds)
    word_list = make_list(project, " ".join(words), f"{name}-main", file=f"{name}.wlh")
    other_list = make_list(project, words[0].replace("-", "") + " ko-lo", f"{name}-other")
    deleted_list = make_list(project, "ko-lo", f"{name}-deleted")
    soft_delete(deleted_list, deleted_list.name)
    analyse_list(word_list.pk, other_list.pk)
    last_round = [run_round(project, maintainer) for _round in range(rounds)][-1]
    imported_set, _notes = import_patterns(project, b"a1l\n", f"{name}.pat")
    release = builder.publish_draft(
        builder.create_draft(project, ReleasePlan(f"{name}-1", last_round.pattern_set_id, 2, 2)), maintainer
    )
    invitation = links.create_link(
        LinkPurpose.INVITATION, issuer=maintainer, scope=project.scope, role="viewer"
    )
    upload = Upload.create_from_bytes(project, f"{name}.wlh", b"ko-lo")
    kit_params = {"project_id": project.pk, "list_id": None, "round_number": None}
    write_back_params = {
        "list_id": other_list.pk,
        "upload_id": Upload.create_from_bytes(project, f"{name}.wlh", b"ko-lo").pk,
        "option_values": {},
    }
    sheet = find_or_build_submission(project, maintainer, note=name)
    sheet.sheet = "bad"
    sheet.save()
    recipes = {"correctopt": Recipe(PROFILES["correctopt"])}
    set_base_file(imported_set)
    return project, {
        "word_list": word_list.slug,
        "other_list": other_list.slug,
        "deleted_list": deleted_list.slug,
        "word": words[1].replace("-", ""),
        "source_id": project.sources.earliest("pk").pk,
        "change_id": project.changes.earliest("pk").pk,
        "submission_id": sheet.pk,
        "rule_id": save_rule(project, f"{name}-", name).pk,
        "import_id": PendingImport.objects.create(upload=upload, answers={}).pk,
        "preparation": Preparation.objects.create(word_list=word_list, operation="frequent", answers={}).pk,
        "kit": jobs.run_now(build_kit, kit_params, title=name, scope=project.scope)["kit"],
        "written": jobs.run_now(write_into_upload, write_back_params, title=name, scope=project.scope)[
            "file"
        ],
        "job_id": jobs.enqueue(build_kit, kit_params, title=name, scope=project.scope).pk,
        "number": last_round.number,
        "set_id": last_round.pattern_set_id,
        "imported_set": imported_set.pk,
        "pattern": last_round.pattern_set.patterns.split()[0],
        "analysis_id": compare_sets(last_round.pattern_set, imported_set).pk,
        "scores": cross_validation.build_score_table(project, [word_list], recipes, 2, 2).pk,
        "tuning": tuning.tune_project(project, 1, Goal()).pk,
        "draft": builder.create_draft(project, ReleasePlan(f"{name}-2", last_round.pattern_set_id, 2, 2)).pk,
        "check": check_document(other_list, imported_set, b"kolo", f"{name}.txt", maintainer).pk,
        "slug": release.slug,
        "profile_id": project.profiles.create(name=name, levels=PROFILES["correctopt"]).pk,
        "profile_name": name,
        "member_id": member.memberships.get().pk,
        "user_id": member.pk,
        "link_id": Link.objects.get(scope=project.scope).pk,
        "join": invitation,
        "member_reset": links.create_link(
            LinkPurpose.RESET, user=member, issuer=maintainer, scope=project.scope
        ),
        "reset_password": links.create_link(LinkPurpose.RESET, user=member),
        "first_maintainer": links.create_link(LinkPurpose.FIRST),
    }


def build_post_arguments(route, resources):
    """Return POST arguments that pass the API's schema validation for `route`, which runs before the role
    check.
    """
    json_by_route = {
        "decide": {"decisions": [{"word": resources["word"], "verdict": "keep"}]},
        "hyphenate": {"words": ["kolo"]},
        "edit_patterns": {"write": ["a1b"]},
    }
    if route in json_by_route:
        return {"data": json_by_route[route], "content_type": "application/json"}
    files = dict.fromkeys(["import_words", "export_into"], ("words.wlh", b"ko-lo"))
    files["hyphenate_document"] = "book.html", b"<p>kolo"
    files["import_pattern_file"] = "set.pat", b"a1b"
    return {"data": {"file": SimpleUploadedFile(*files[route])}} if route in files else {}
