"""OpenID Connect, in place of the password and of nothing else. Loaded only when configured."""

import logging
import secrets
from typing import Any, NoReturn

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from requests import RequestException

from governance.people.models import Person
from governance.people.rules import fault_in_answer
from governance.web.access import public

logger = logging.getLogger(__name__)

FAILED = "Single sign-on did not work. Try again, or sign in with your password."
UNVERIFIED = "Your provider has not verified your address. Sign in with your password."
NOT_ENROLLED = (
    "Single sign-on works once you have accepted an invitation to this address "
    "and added a second factor."
)


def _back_to_sign_in(request: HttpRequest, message: str, *, cause: object) -> HttpResponse:
    logger.warning("Single sign-on was refused: %s", cause)
    messages.error(request, message)
    return redirect("account_login")


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Find the person by a verified address, and link nothing.

        They must have a second factor already. Otherwise whoever runs the provider could sign in
        as them and enrol one.
        """
        nonce = (sociallogin.state["data"] or {}).get("nonce")
        answer = sociallogin.account.extra_data
        if fault := fault_in_answer(answer, issuer=settings.OIDC_ISSUER, nonce=nonce):
            raise ImmediateHttpResponse(_back_to_sign_in(request, FAILED, cause=fault))
        verified = [each.email for each in sociallogin.email_addresses if each.verified]
        if not verified:
            raise ImmediateHttpResponse(_back_to_sign_in(request, UNVERIFIED, cause="unverified"))
        enrolled = Person.objects.filter(joined_at__isnull=False, authenticator__isnull=False)
        # Lowering some other letters gives ASCII ones, and so somebody else's address.
        address = verified[0].lower() if verified[0].isascii() else verified[0]
        person = enrolled.filter(email=address).first()
        if not person or not person.in_standing:
            raise ImmediateHttpResponse(_back_to_sign_in(request, NOT_ENROLLED, cause="unknown"))
        sociallogin.user = person
        sociallogin.state["process"] = AuthProcess.LOGIN

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, **details: Any
    ) -> NoReturn:
        # Only the type: the text of a provider's error may quote the code or a token.
        cause = type(failure).__name__ if (failure := details.get("exception")) else error
        raise ImmediateHttpResponse(_back_to_sign_in(request, FAILED, cause=cause))


@public
def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Not allauth's own view, which sends no nonce and lets a link add scopes."""
    provider, nonce = get_adapter().get_provider(request, provider_id), secrets.token_urlsafe(32)
    try:
        return provider.redirect(
            request,
            AuthProcess.LOGIN,
            next_url=get_next_redirect_url(request),
            data={"nonce": nonce},
            auth_params={"nonce": nonce},
        )
    except ImmediateHttpResponse as failure:
        return failure.response
    except (RequestException, KeyError) as error:  # Down, or not an OpenID provider.
        return _back_to_sign_in(request, FAILED, cause=repr(error))


_PROVIDER = {"provider_id": "sso"}
urlpatterns = [
    path("", begin, _PROVIDER, name="openid_connect_login"),
    path("callback/", views.callback, _PROVIDER, name="openid_connect_callback"),
]
