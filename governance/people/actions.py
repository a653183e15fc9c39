"""Changes to people. Only suspension is open to one person; the rest is reached by request."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.usersessions.models import UserSession
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.notices.actions import notify
from governance.people import queries
from governance.people.models import Person, Scope, Token
from governance.people.rules import MAKE_CHANGES, Reason, Role
from governance.refusals import Common, Refused
from governance.requests.progress import settle_open_requests


def set_standing(
    person: Person, *, actor: Person | None = None, request_id: UUID | None = None, **changes: Any
) -> Person:
    """Create or change a person. The caller is an action that has checked its right to."""
    old_email = person.email
    for field, value in changes.items():
        setattr(person, field, value)
    person.email = person.email.lower()
    if Person.objects.filter(email=person.email).exclude(pk=person.pk).exists():
        raise Refused(Reason.EMAIL_TAKEN, email=person.email)
    if not person.password:
        person.set_unusable_password()
    if moved := bool(person.pk) and person.email != old_email:
        text = f"Your sign-in address is now {person.email}. If that is news, tell security."
        occasion = f"moved:{person.pk}:{person.epoch}"
        notify([old_email], occasion=occasion, subject="Your address has changed", text=text)
    if moved or not person.is_active:
        _end_access(person)
    person.save()

    summary = (person.role_names or "no roles") if person.is_active else "suspended"
    ledger.append(
        "person.changed",
        actor=actor,
        request_id=request_id,
        person=person.pk,
        summary=summary.lower(),
        **queries.standing_of(person),
    )
    settle_open_requests()
    return person


def _end_access(person: Person) -> None:
    """End every sign-in, token and invitation, so that none comes back with the person."""
    person.epoch += 1
    person.invitation_hash = ""
    if person.pk:
        person.tokens.filter(expires_at__gt=timezone.now()).update(expires_at=timezone.now())


def invite(person: Person, *, actor: Person | None = None, by_mail: bool = True) -> str:
    """Void any earlier invitation and return the path of a new one."""
    if person.joined_at:
        raise Refused(Reason.ALREADY_JOINED, name=person)
    secret = secrets.token_urlsafe(32)
    person.invitation_hash, person.invited_at = queries.hashed(secret), timezone.now()
    person.save(update_fields=["invitation_hash", "invited_at"])
    ledger.append("person.invited", actor=actor, person=person.pk, name=person.name, mailed=by_mail)
    path = reverse("join", args=[secret])
    if by_mail:
        text = "You are invited to Countersign. The link works once, for seven days."
        occasion = f"invitation:{person.invitation_hash}"
        notify([person.email], occasion=occasion, subject="Your invitation", text=text, path=path)
    return path


@action
def resend_invitation(*, person_id: int, actor: Person) -> None:
    """By mail only: whoever could copy the link could become that person."""
    queries.require_role(actor, [Role.ADMINISTRATOR])
    invite(Person.objects.get(pk=person_id), actor=actor)


@action
def join(*, secret: str, password_hash: str) -> Person:
    if not (person := queries.invitee(secret)):
        raise Refused(Reason.INVITATION_INVALID)
    person.password, person.joined_at, person.invitation_hash = password_hash, timezone.now(), ""
    person.save()
    ledger.append("person.joined", actor=person)
    return person


@action
def sign_out_everywhere(*, actor: Person) -> None:
    _end_sessions_of(actor)
    ledger.append("person.signed_out", actor=actor)


@action
def sign_out(*, person_id: int, actor: Person) -> None:
    """End somebody's sessions. Unlike a suspension, it takes nothing else away."""
    queries.require_role(actor, [Role.ADMINISTRATOR, Role.SECURITY])
    person = Person.objects.get(pk=person_id)
    _end_sessions_of(person)
    ledger.append("person.signed_out_by_other", actor=actor, person=person.pk, name=person.name)


@action
def end_session(*, session_id: int, actor: Person) -> None:
    for session in UserSession.objects.filter(pk=session_id, user=actor):
        session.end()
        ledger.append("session.ended", actor=actor)


def _end_sessions_of(person: Person) -> None:
    Person.objects.filter(pk=person.pk).update(epoch=F("epoch") + 1)


def reset_factors(person: Person, *, request_id: UUID | None = None) -> None:
    Authenticator.objects.filter(user=person).delete()
    _end_access(person)
    person.save()
    ledger.append("factor.reset", request_id=request_id, person=person.pk, name=person.name)
    notify(
        [person.email],
        occasion=f"reset:{person.pk}:{person.epoch}",
        subject="Your second factors were reset",
        text="Sign in with your password to enrol a new one. If that is news, tell security.",
    )


@action
def suspend(*, person_id: int, actor: Person, reason: str) -> None:
    """Take away all access at once. Giving it back takes a request."""
    queries.require_role(actor, [Role.ADMINISTRATOR, Role.SECURITY])
    person = Person.objects.get(pk=person_id)
    if not person.is_active:
        raise Refused(Reason.ALREADY_SUSPENDED, name=person)
    if not reason.strip():
        raise Refused(Common.REASON_MISSING)
    set_standing(person, actor=actor, is_active=False)
    ledger.append("person.suspended", actor=actor, person=person.pk, name=person.name, why=reason)
    notify(
        queries.addresses_of(Role.SECURITY, Role.ADMINISTRATOR),
        occasion=f"suspended:{person.pk}:{person.epoch}",
        subject=f"{person} was suspended",
        text=f"{actor} suspended {person}: {reason}",
        path=person.get_absolute_url(),
    )


@action
def suspend_expired() -> None:
    """Access has already ended by the clock; this puts it on record."""
    for person in Person.objects.filter(is_active=True, access_ends_at__lt=timezone.now()):
        set_standing(person, is_active=False)


@action
def issue_token(*, actor: Person, name: str, scopes: Collection[str], days: int) -> str:
    """Make an API token and return its secret, which is not kept."""
    queries.require_role(actor, Role)
    if set(scopes) != {Scope.READ} and not actor.has_any(MAKE_CHANGES):
        raise Refused(Reason.SCOPE_NOT_YOURS)
    secret = f"cs_{secrets.token_urlsafe(32)}"
    token = actor.tokens.create(
        name=name,
        secret_hash=queries.hashed(secret),
        scopes=sorted(scopes),
        expires_at=timezone.now() + timedelta(days=days),
    )
    ledger.append(
        "token.issued", actor=actor, name=name, scopes=token.scopes, expires_at=token.expires_at
    )
    return secret


@action
def revoke_token(*, token_id: int, actor: Person) -> None:
    token = Token.objects.get(pk=token_id, owner=actor)
    token.expires_at = timezone.now()
    token.save()
    ledger.append("token.revoked", actor=actor, name=token.name)
