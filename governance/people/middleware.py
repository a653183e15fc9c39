import time
from collections.abc import Callable

from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.people.rules import why_signed_out

PASSED_SECOND_FACTOR = "passed_second_factor"
_OPEN_BEFORE_ENROLMENT = ("enrol", "mfa_activate_totp", "mfa_add_webauthn", "account_logout")
BEGAN, LAST_ACTIVE = "began", "last_active"
_NOTE_ACTIVITY_EVERY_S = 60


def end_old_sessions(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.user.is_authenticated:
            age_s = time.time() - request.session.get(BEGAN, 0)
            idle_s = time.time() - request.session.get(LAST_ACTIVE, 0)
            is_polling = request.method == "GET" and "HX-Request" in request.headers
            if why := why_signed_out(age_s=age_s, idle_s=idle_s):
                logout(request)
                messages.info(request, why)
            elif idle_s > _NOTE_ACTIVITY_EVERY_S and not is_polling:
                request.session[LAST_ACTIVE] = time.time()
        return get_response(request)

    return middleware


def require_second_factor(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """A password alone opens nothing but the pages that enrol a first factor."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.user.is_authenticated and not request.session.get(PASSED_SECOND_FACTOR):
            if Authenticator.objects.filter(user=request.user).exists():
                # The factor was enrolled in another browser; this one never showed it.
                logout(request)
                return redirect("account_login")
            if request.path not in map(reverse, _OPEN_BEFORE_ENROLMENT):
                return redirect("enrol")
        return get_response(request)

    return middleware
