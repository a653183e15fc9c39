from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from governance.company.queries import time_zone
from governance.files import MAX_RECORDING_BYTES
from governance.memory import remembering
from governance.operations.rates import declared_bytes, seconds_to_upload
from governance.web.conventions import conventions_for

Handler = Callable[[HttpRequest], HttpResponse]

MAX_BODY_BYTES = MAX_RECORDING_BYTES + 2**20
MAX_ANONYMOUS_BODY_BYTES = 2**20
PROBES = ("/healthz", "/readyz", "/metrics")


def admit_probes(get_response: Handler) -> Handler:
    """Monitors call a container by its own name or address. These views never read it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path in PROBES:
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def refuse_oversized(get_response: Handler) -> Handler:
    """Answer from the header, before the CSRF check reads the upload to disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if (length := declared_bytes(request)) > MAX_ANONYMOUS_BODY_BYTES:
            # The API checks its token before it reads anything.
            known = request.path.startswith("/api/") or request.user.is_authenticated
            if not known:
                return HttpResponse(
                    "Sign in again to upload this.", "text/plain; charset=utf-8", status=413
                )
            if length > MAX_BODY_BYTES:
                return HttpResponse(
                    "An upload may be 4 GB at most.", "text/plain; charset=utf-8", status=413
                )
        return get_response(request)

    return middleware


def limit_uploads(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        from_page = request.method == "POST" and request.user.is_authenticated
        if from_page and (wait_s := seconds_to_upload(request)):
            response = render(request, "429.html", status=429)
            response["Retry-After"] = wait_s
            return response
        return get_response(request)

    return middleware


def follow_readers_conventions(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        asked = request.headers.get("Accept-Language", "") if request.user.is_authenticated else ""
        with translation.override(conventions_for(asked)):
            return get_response(request)

    return middleware


def page_defaults(get_response: Handler) -> Handler:
    """Times in the company's zone, nothing in caches, and redirects that leave an htmx form."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # A probe has to answer when the database does not.
        with remembering(), timezone.override("UTC" if request.path in PROBES else time_zone()):
            response = get_response(request)
        if response.status_code == 302 and "HX-Request" in request.headers:
            response = HttpResponseClientRedirect(response["Location"])
        add_never_cache_headers(response)
        return response

    return middleware
