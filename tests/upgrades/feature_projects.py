"""The further projects of the databases from release 0.2.0 on. The functions run inside a site.

They have a patched file, kinds of breaks, a synced list, a thread, a report, analyses and unfinished jobs.
"""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hyphsite.jobs.attempt import claim_job
from hyphsite.jobs.models import Job
from patterns.loop.rounds import run_round
from patterns.loop.stream import refresh_stream
from patterns.releases import builder
from patterns.releases.plans import ReleasePlan
from patterns.training import base_file
from patterns.training.pattern_sets import import_patterns
from tests.factories import add_words, make_list, make_project, review_words
from tests.html_forms import parse_form_fields
from tests.synthetic_words import generate_words
from wordlists.importing.imports import run_import
from wordlists.models import Membership, Role
from wordlists.review.submissions import add_comment, ask_question

PATTERN_FILE = b"% Invented\r\n\\patterns{\r\n1nh 1m 1z\r\n1b2l % first\r\n}\r\n"
WORTLISTE = "Anbeter;An<be-ter\nHaustür;Haus=tür\nnacket;-2-;na{ck/k-k}et;na-cket\nRose;Ro-se\nTafel;Ta-fel\n"
SYNCED_WORTLISTE = WORTLISTE.replace("Ro-se", "Ro>se").replace("Tafel;Ta-fel", "Tanne;Tan-ne")
IMPORT_FORM = {"use": "training", "left": "1", "right": "3", "encoding": "utf-8", "orthography": "reformed"}


def create_projects():
    maintainer, linguist = (User.objects.get(username=name) for name in ("maintainer", "linguist"))
    projects = (
        make_project("Patched", "xx"),
        make_project("Kinds", "de", marks_kinds=True),
        make_project("Lab"),
    )
    for project in projects:
        project.publishes_releases = project.takes_reports = True
        project.save()
        Membership.objects.create(project=project, user=maintainer, role=Role.MAINTAINER)
        Membership.objects.create(project=project, user=linguist, role=Role.LINGUIST)
    patched, kinds, lab = projects
    client = sign_in("maintainer")

    base_file.set_base_file(import_patterns(patched, PATTERN_FILE, "hyph-xx.tex", licence="CC0-1.0")[0])
    words = b"sublinhar 50\nsublinham 2\nsublime 30\nsublinhou 7\n"
    make_list(patched, words, file="words.txt", licence="CC0-1.0")
    base_file.save_edit(patched, maintainer, "1t", "1z", "By hand")
    review_words(patched, linguist, "sub-li-nhar")
    round_ = run_round(patched, maintainer)
    plan = ReleasePlan("1.0", round_.pattern_set_id, 2, 2, licence="CC0-1.0")
    builder.publish_draft(builder.create_draft(patched, plan), maintainer)
    ask_question(patched, linguist, "su-bli-me", "Is this a prefix?")
    add_comment(patched, maintainer, "sublime", "Not any more")
    report = {"reading": "su-bli-nhou", "note": "Seen in print"}
    assert Client(SERVER_NAME="localhost").post("/report/patched/?text=sublinhou", report).status_code == 302

    run_import(("kinds", "main"), "wortliste", WORTLISTE.encode, {}, maintainer)
    run_import(("kinds", "main"), "wortliste", SYNCED_WORTLISTE.encode, {"sync": True}, maintainer)
    add_words(kinds.lists.get(), "Tann-e", "second.wlh", left=1, right=1)
    run_round(kinds, maintainer)

    words = generate_words(400)
    make_list(lab, " ".join(words[:300]), licence="CC0-1.0")
    make_list(lab, " ".join(words[250:]).replace("-", ""), "bare", file="bare.wls", licence="CC0-1.0")
    first_set = run_round(lab, maintainer).pattern_set_id
    review_words(lab, linguist, words[0].replace("-", "", 1))
    second_set = run_round(lab, maintainer).pattern_set_id
    refresh_stream(lab, 5)
    scores_form = parse_form_fields(client.get("/p/lab/patterns/scores/"), "left")
    release_form = parse_form_fields(client.get("/p/lab/releases/new/"), "left") | {
        "name": "1.0",
        "licence": "CC0-1.0",
    }
    upload = SimpleUploadedFile("more.wlh", b"ko-lo\nvo-da\n??\n")
    for url, form in [
        ("lists/main/health/", {}),
        ("lists/main/prepare/compare/bare/", {}),
        ("lists/bare/prepare/frequent/", {"least": 1}),
        ("lists/main/export/kit/", {}),
        (f"patterns/compare/?a={first_set}&b={second_set}", {}),
        (f"patterns/{second_set}/pattmp/", {}),
        ("patterns/scores/", scores_form),
        ("patterns/tune/", {"seconds": 5, "goal": "accurate"}),
        ("releases/new/", release_form),
        ("import/", IMPORT_FORM | {"file": upload, "name": "more"}),
    ]:
        response = client.post(f"/p/lab/{url}", form)
        assert response.status_code == 302, url
        run_queued_jobs()

    # These jobs stay unfinished: one was running when the backup was made, and two were waiting.
    client.post("/p/lab/retrain/")
    claim_job(Job.objects.get(state="queued").pk)
    client.post("/p/kinds/lists/main/health/")
    upload = SimpleUploadedFile("late.wlh", b"Gar-ten\n")
    headers = {"Authorization": "Bearer only-for-a-stored-database"}
    response = client.post(
        "/api/projects/kinds/lists/late/import", {"file": upload, "left": 1}, headers=headers
    )
    assert response.status_code == 202, response.text


def sign_in(username):
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username=username))
    return client


def run_queued_jobs():
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        claim_job(job.pk).run()
