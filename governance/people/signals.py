"""django-allauth owns sign-in, and its signals are the only way to hear of it."""

import logging
import time
from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.account.signals import password_changed, password_reset, user_logged_in
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import (
    authentication_failed,
    authenticator_added,
    authenticator_removed,
    authenticator_used,
)
from django.contrib.auth import signals as auth
from django.dispatch import receiver
from django.http import HttpRequest

from governance.ledger import actions as ledger
from governance.people import actions, sessions
from governance.people.middleware import BEGAN, LAST_ACTIVE, PASSED_SECOND_FACTOR
from governance.people.models import Person

logger = logging.getLogger(__name__)


@receiver(user_logged_in)
def signed_in(request: HttpRequest, user: Person, **_: Any) -> None:
    methods = {record["method"] for record in get_authentication_records(request, user)}
    request.session[PASSED_SECOND_FACTOR] = "mfa" in methods
    ledger.record("person.signed_in", actor=user, methods=sorted(methods))


@receiver(auth.user_logged_in)
def session_begun(request: HttpRequest, **_: Any) -> None:
    request.session[BEGAN] = request.session[LAST_ACTIVE] = time.time()


@receiver(authenticator_used)
def factor_shown(
    request: HttpRequest,
    user: Person,
    authenticator: Authenticator,
    reauthenticated: bool,
    **_: Any,
) -> None:
    logger.info("Person %s showed a second factor (%s)", user.pk, authenticator.type)
    if reauthenticated:  # Or whoever had copied the cookie could now approve too.
        sessions.renew(request, user)


@receiver(auth.user_login_failed)
def password_failed(credentials: dict[str, str], **_: Any) -> None:
    """Logged, since strangers must not be able to fill the ledger. What was typed stays out."""
    person = Person.objects.filter(email=credentials.get("email", "").lower()).first()
    logger.warning("Wrong password for person %s", person.pk if person else "unknown")


@receiver(authentication_failed)
def factor_failed(user: Person | None, **_: Any) -> None:
    logger.warning("Wrong second factor for person %s", user.pk if user else "unknown")


@receiver([password_changed, password_reset])
def new_password(user: Person, **_: Any) -> None:
    ledger.record("password.changed", actor=user)


@receiver(authenticator_added)
def factor_added(
    request: HttpRequest, user: Person, authenticator: Authenticator, **_: Any
) -> None:
    request.session[PASSED_SECOND_FACTOR] = True
    sessions.renew(request, user)
    ledger.record("factor.added", actor=user, type=authenticator.type)


@receiver(authenticator_removed)
def factor_removed(
    request: HttpRequest, user: Person, authenticator: Authenticator, **_: Any
) -> None:
    """A lost phone may well be signed in, so only the browser that removed it carries on."""
    ledger.record("factor.removed", actor=user, type=authenticator.type)
    actions.sign_out_everywhere(actor=user)
    user.refresh_from_db(fields=["epoch"])
    sessions.renew(request, user)
