from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from hyphsite.server.health import health
from hyphsite.server.startup_views import startup_progress

handler500 = "hyphsite.server.middleware.server_error"

urlpatterns = [
    path("health/", health, name="health"),
    path("startup/", startup_progress, name="startup_progress"),
    path("language/", login_not_required(require_POST(set_language)), name="set_language"),
    path("api/", include("hyphsite.api.urls")),
    path("docs/", include("hyphsite.manual.urls")),
    path("", include("hyphsite.accounts.urls")),
    path("", include("wordlists.urls")),
    path("", include("patterns.urls")),
]
