"""What stands in the way of a new policy. Asked at the preview, at submission and at release."""

from collections.abc import Iterator

from allauth.mfa.models import Authenticator
from django.db.models import QuerySet

from governance.company.queries import base_currency
from governance.money import decimals
from governance.people.models import Person
from governance.people.queries import staff_under
from governance.policy.coverage import Coverage, coverage
from governance.policy.document import Policy
from governance.policy.queries import current_policy, current_version
from governance.policy.rules import Check, Reason
from governance.refusals import Refused
from governance.requests.models import OPEN, Request


def coverage_today(policy: Policy) -> list[Coverage]:
    members = staff_under(policy)
    passkeys = Authenticator.objects.filter(
        type=Authenticator.Type.WEBAUTHN, data__has_key="certified"
    )
    return coverage(
        policy,
        members,
        decimals=decimals(base_currency()),
        without_passkey=members.keys() - passkeys.values_list("user", flat=True),
        instructors=[
            each.pk for each in Person.objects.filter(may_instruct=True) if each.in_standing
        ],
    )


def open_requests_needing(group: str) -> QuerySet[Request]:
    return Request.objects.filter(
        state__in=OPEN, requirements__type=Check.APPROVAL, requirements__of=group
    )


def objections_to(policy: Policy, *, based_on: int) -> Iterator[Refused]:
    if based_on != (current := current_version()):
        yield Refused(Reason.REPLACED, based_on=based_on, current=current)
        return
    for tier in policy.tiers:
        covers_policy = not tier.kinds or "policy" in tier.kinds
        if covers_policy and any(step.group for step in tier.steps):
            yield Refused(Reason.COULD_LOCK, tier=tier.name)
    # Open requests keep their requirements, so one for a group that is gone could never be met.
    for group in sorted(current_policy().groups.keys() - policy.groups.keys()):
        if open_requests_needing(group).exists():
            yield Refused(Reason.GROUP_IN_USE, group=group)
    if stuck := next((row for row in coverage_today(policy) if not row.possible), None):
        hint = " Only those who have enrolled a passkey count." * stuck.needs_passkey
        yield Refused(Reason.UNWORKABLE, work=stuck.work, hint=hint)
