import hashlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.memory import remembered
from governance.people.models import Delegation, Person
from governance.people.rules import Member, Role
from governance.policy.document import Policy
from governance.policy.queries import current_policy
from governance.refusals import Common, Refused

INVITATION_LASTS = timedelta(days=7)

#: What only a dual-approved request may change about a person.
STANDING = (
    "name",
    "email",
    "roles",
    "is_active",
    "access_ends_at",
    "approval_limit",
    "may_instruct",
    "instruction_limit",
)


def standing_of(person: Person) -> dict[str, Any]:
    return {field: getattr(person, field) for field in STANDING}


@remembered
def everybody() -> Mapping[int, Person]:
    return Person.objects.in_bulk()


def require_role(actor: Person, roles: Iterable[Role]) -> None:
    """Refuse unless the actor has one of the roles now, whatever they had when the page loaded."""
    if not everybody()[actor.pk].has_any(roles):
        raise Refused(Common.NOT_YOUR_ROLE)


@remembered
def staff() -> Mapping[int, Member]:
    """Everybody's standing today, by id."""
    return staff_under(current_policy())


def staff_under(policy: Policy) -> Mapping[int, Member]:
    groups = policy.groups
    today = timezone.localdate()
    delegations = list(Delegation.objects.filter(first_day__lte=today, last_day__gte=today))
    return {
        person.pk: Member(
            id=person.pk,
            name=person.name,
            email=person.email,
            roles=person.current_roles,
            groups=frozenset(name for name, members in groups.items() if person.pk in members),
            approval_limit=person.approval_limit,
            stands_in_for=frozenset(
                each.approver_id for each in delegations if each.delegate_id == person.pk
            ),
        )
        for person in everybody().values()
    }


def with_role(*roles: Role) -> list[Person]:
    return [person for person in Person.objects.filter(is_active=True) if person.has_any(roles)]


def addresses_of(*roles: Role) -> list[str]:
    return [person.email for person in with_role(*roles)]


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def invitee(secret: str) -> Person | None:
    """The person whom this invitation still lets in."""
    return Person.objects.filter(
        invitation_hash=hashed(secret),
        invited_at__gte=timezone.now() - INVITATION_LASTS,
        is_active=True,
    ).first()
