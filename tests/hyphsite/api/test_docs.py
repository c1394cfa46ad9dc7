"""The examples of docs/reference/api.md, run verbatim against a real server."""

import os
import re
import subprocess

from hyphsite.api.urls import api
from tests.external_resources import require_program
from tests.installations import ROOT

PAGE = (ROOT / "docs/reference/api.md").read_text()
SETUP_SCRIPT = """
from hyphsite.accounts.models import create_token
from tests.factories import Role, make_member, make_project
print(create_token(make_member(make_project(), Role.MAINTAINER), "docs"))"""


def extract_code_blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S))


def test_the_examples_print_what_the_page_says(migrated_site, tmp_path):
    require_program("curl"), require_program("jq")
    site = migrated_site()
    server = site.serve("--web=1", "--workers=1")
    environment = {"PATH": os.environ["PATH"], "SITE": server.url, "TOKEN": site.run_python(SETUP_SCRIPT)}
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", extract_code_blocks("console"), re.M)
    assert examples
    for command, expected_output in examples:
        script = ["bash", "-c", extract_code_blocks("sh") + command]
        completed = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, timeout=300)
        assert (completed.stdout.decode(), completed.stderr) == (expected_output, b""), command


def test_the_page_lists_every_route():
    documented_routes = re.findall(r"`(GET|POST) (\S+?)`", PAGE)
    schema_routes = [
        (method.upper(), path.removeprefix("/api/projects/{project}/"))
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    ]

    def normalise_routes(routes):
        return {(method, re.sub(r"{\w+}|[A-Z]+", "*", path)) for method, path in routes}

    assert normalise_routes(documented_routes) == normalise_routes(schema_routes)
