from functools import cache

from django.conf import settings
from django.db import Error as DatabaseError
from django.db.migrations.loader import MigrationLoader
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from governance.operations.backup.tables import Migration, applied_migrations
from governance.operations.metrics import exposition
from governance.web.access import public


@cache
def _migrations() -> set[Migration]:
    return set(MigrationLoader(None).graph.leaf_nodes())


@public
def readiness(request: HttpRequest) -> HttpResponse:
    """Only the database counts. Without Redis or storage, people can still approve and call."""
    try:
        problem = "migrations are pending" if _migrations() - set(applied_migrations()) else ""
    except DatabaseError:
        problem = "the database does not answer"
    return HttpResponse(
        problem or "ready", "text/plain; charset=utf-8", status=503 if problem else 200
    )


@public
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("Not found", "text/plain; charset=utf-8", status=404)
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), CONTENT_TYPE_PLAIN_0_0_4)
