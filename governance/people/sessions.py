"""Where somebody is signed in.

django-allauth notes each session as it begins. Its middleware, which would write on every
request, is left out: the session itself knows when it was last used.
"""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from allauth.usersessions.models import UserSession
from django.contrib.auth import update_session_auth_hash
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest

from governance.people.middleware import BEGAN, LAST_ACTIVE
from governance.people.models import Person
from governance.people.rules import why_signed_out


@dataclass(frozen=True)
class SignIn:
    id: int
    browser: str
    address: str
    began_at: datetime
    active_at: datetime
    key: str


def sign_ins_of(person: Person) -> list[SignIn]:
    """Those that still work, the latest used first."""
    found, now = [], time.time()
    for each in UserSession.objects.purge_and_list(person):
        session = SessionStore(each.session_key)
        began, active = session.get(BEGAN, 0), session.get(LAST_ACTIVE, 0)
        if not why_signed_out(age_s=now - began, idle_s=now - active):
            times = (datetime.fromtimestamp(began, UTC), datetime.fromtimestamp(active, UTC))
            found.append(
                SignIn(each.pk, _browser(each.user_agent), each.ip, *times, each.session_key)
            )
    return sorted(found, key=lambda each: each.active_at, reverse=True)


def _browser(user_agent: str) -> str:
    import ua_parser  # Here, so that no command waits for its patterns to load.

    browser, system = ua_parser.parse_user_agent(user_agent), ua_parser.parse_os(user_agent)
    name = browser.family if browser else "An unknown browser"
    return f"{name} on {system.family}" if system else name


def note(request: HttpRequest) -> None:
    """For a session that did not begin on the sign-in page, such as by an invitation."""
    UserSession.objects.create_from_request(request)


def renew(request: HttpRequest, person: Person) -> None:
    """Carry on under a new cookie, so that a copy of the old one is worth nothing."""
    update_session_auth_hash(request, person)
    note(request)


def prune() -> None:
    """An expired session may still hold a form that was waiting for the second factor."""
    SessionStore.clear_expired()
    UserSession.objects.exclude(session_key__in=Session.objects.values("pk")).delete()
