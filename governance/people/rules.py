from dataclasses import dataclass
from typing import Any

from django.db.models import TextChoices

from governance import refusals


class Role(TextChoices):
    FINANCE = "finance", "Finance staff"
    APPROVER = "approver", "Approver"
    SECURITY = "security", "Security"
    AUDITOR = "auditor", "Auditor"
    ADMINISTRATOR = "administrator", "Administrator"


#: An administrator looks after people and settings, and never sees a payment.
SEE_PAYMENTS = frozenset({Role.FINANCE, Role.APPROVER, Role.SECURITY, Role.AUDITOR})
#: Everyone but auditors, who change nothing.
MAKE_CHANGES = frozenset(Role) - {Role.AUDITOR}


class Reason(refusals.Reason):
    EMAIL_TAKEN = "Somebody already has the address {email}."
    INVITATION_INVALID = "This invitation has expired or has been used. Ask for a new one."
    ALREADY_JOINED = "{name} has already joined."
    ALREADY_SUSPENDED = "{name} is already suspended."
    CHANGED_MEANWHILE = "{name} has been changed since this was asked for. Make a new request."
    SCOPE_NOT_YOURS = "Your roles allow only a token that reads."
    ENOUGH_APPROVERS = "There are enough approvers to decide this. Make a request instead."
    NOTICE_RUNNING = "Everyone has been given notice. Run this again after {due}."


@dataclass(frozen=True)
class Member:
    """A person's standing at one moment, as the rules see it. A leaver has no roles."""

    id: int
    name: str
    email: str = ""
    roles: frozenset[Role] = frozenset()
    groups: frozenset[str] = frozenset()
    approval_limit: int | None = None
    stands_in_for: frozenset[int] = frozenset()


def why_signed_out(*, age_s: float, idle_s: float) -> str | None:
    """None while a session still works. Its cookie cannot say: each use gives it a new expiry."""
    if idle_s > 3600:
        return "You were signed out after an hour without activity."
    if age_s > 12 * 3600:
        return "You were signed out because you signed in more than 12 hours ago."
    return None


def fault_in_answer(answer: dict[str, Any], *, issuer: str, nonce: str | None) -> str | None:
    """What django-allauth leaves unchecked in an identity provider's answer."""
    if not (token := answer.get("id_token")):
        return "no ID token"
    if token["iss"].rstrip("/") != issuer:
        return "another issuer than COUNTERSIGN_OIDC_ISSUER"
    if not nonce or token.get("nonce") != nonce:
        return "an ID token from another sign-in"
    if token.get("sub") != answer["userinfo"]["sub"]:
        return "a profile of somebody else"
    return None
