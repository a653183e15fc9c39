import logging
import time

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject

from governance.operations.logs import client_of
from governance.operations.metrics import ANSWERS
from governance.web.middleware import Handler

logger = logging.getLogger("countersign.http")

_TURNED_AWAY = (401, 403, 413, 429)


def observe(get_response: Handler) -> Handler:
    """Time and log each answer under its view's name. Paths and queries can hold secrets."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        took_s = time.perf_counter() - began
        view = request.resolver_match.view_name if request.resolver_match else "none"
        if settings.METRICS_TOKEN:
            ANSWERS.labels(view, f"{response.status_code // 100}xx").observe(took_s)
        level = logging.WARNING if response.status_code in _TURNED_AWAY else logging.INFO
        if logger.isEnabledFor(level):
            http = {
                "method": request.method,
                "view": view,
                "status": response.status_code,
                "ms": round(took_s * 1000),
                "client": client_of(request),
                "person": _person_of(request),
            }
            logger.log(level, "%s", http, extra={"http": http})
        return response

    return middleware


def _person_of(request: HttpRequest) -> int | None:
    """Only if already known: asking could query a database that is down."""
    user = vars(request).get("user")
    if isinstance(user, SimpleLazyObject):  # The API puts the token's owner in its place.
        user = vars(request).get("_cached_user")
    return user.pk if user else None
