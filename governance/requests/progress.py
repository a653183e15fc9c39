"""Moving a request along after something changed. These run inside their caller's action."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from governance.company.queries import base_currency
from governance.ledger import actions as ledger
from governance.money import decimals
from governance.people.models import Person
from governance.policy.document import Policy
from governance.policy.queries import current_policy, current_version
from governance.policy.rules import Need, requirements_for, strictest
from governance.refusals import Refused
from governance.requests import attestations, queries, terms, turns
from governance.requests.holds import raise_hold
from governance.requests.models import UNDER_WAY, Queue, Request, Requirement, State
from governance.requests.rules import Reason


def require(request: Request, needs: Iterable[Need], *, because: str) -> None:
    """Add these requirements to those that the request has. None is lowered."""
    stored = {each.need.key: each.need for each in queries.requirements_of(request)}
    changed = [
        need for need in strictest([*stored.values(), *needs]) if need != stored.get(need.key)
    ]
    if not changed:
        return
    Requirement.objects.bulk_create(
        [
            Requirement(
                request=request, type=need.check, of=need.of, name=need.name, **_strength(need)
            )
            for need in changed
        ],
        update_conflicts=True,
        unique_fields=["request", "type", "of"],
        update_fields=["count", "stage", "passkey"],
    )
    ledger.append_all(
        "requirement.added",
        [
            {
                "need": str(need),
                "because": because,
                "check": need.check,
                "of": need.of,
                **_strength(need),
            }
            for need in changed
        ],
        request_id=request.pk,
    )


def _strength(need: Need) -> dict[str, Any]:
    return {"count": need.count, "stage": need.stage, "passkey": need.passkey}


def assess(request: Request, policy: Policy, *, because: str = "policy") -> None:
    """Require whatever the policy asks of the request today."""
    facts = request.kind.facts(request, policy)
    places = decimals(base_currency())
    tier_minor = None if facts.amount is None else int(facts.amount.scaleb(places))
    amounts = request.kind.worth(request), tier_minor
    if amounts != (request.base_minor, request.tier_minor):
        request.base_minor, request.tier_minor = amounts
        request.save(update_fields=["base_minor", "tier_minor"])
    require(request, requirements_for(facts, policy), because=because)


def settle(request: Request) -> None:
    """Bring the state into line with attestations and holds, and tell people whose turn it is."""
    request.refresh_from_db(fields=["state"])
    if not request.is_under_way:
        return
    situation = queries.situation_of(request)
    state = State.AUTHORISED if situation.is_authorised else State.PENDING
    if state != request.state:
        request.state = state
        request.save(update_fields=["state"])
        event = "request.authorised" if situation.is_authorised else "request.unauthorised"
        ledger.append(event, request_id=request.pk, digest=request.digest)
    if situation.is_authorised and not request.kind.releaser_roles:
        _take_effect(request)
    else:
        turns.announce(request, situation)


def reassess(request: Request, *, because: str = "policy") -> None:
    request.refresh_from_db()
    if request.is_under_way:
        assess(request, current_policy(), because=because)
        settle(request)


def settle_open_requests() -> None:
    for request in Request.objects.filter(state__in=UNDER_WAY):
        settle(request)


def reassess_open_requests(*, because: str) -> None:
    for request in Request.objects.filter(state__in=UNDER_WAY):
        reassess(request, because=because)


def close(request: Request, state: State, *, actor: Person | None = None, **data: Any) -> None:
    request.state, request.ended_at = state, request.ended_at or timezone.now()
    request.save(update_fields=["state", "ended_at"])
    ledger.append(f"request.{state}", actor=actor, request_id=request.pk, **data)
    turns.tell_submitter(request, actor=actor)


def reject_as_suspected(request: Request, *, actor: Person, reason: str) -> None:
    """Reject the request if it is open, and hold everything else to the same accounts."""
    if request.is_open:
        close(request, State.REJECTED, actor=actor, reason=reason)
    Request.objects.filter(pk=request.pk).update(suspected=True)
    for other in queries.open_requests_mentioning(queries.account_mentions(request)):
        hold_for_sharing_an_account(other, suspected=request)


def hold_for_sharing_an_account(request: Request, *, suspected: Request) -> None:
    reason = f"It names the same account as {suspected}, which is suspected of fraud."
    raise_hold(request, cause=f"suspected:{suspected.pk}", reason=reason, queue=Queue.ALERTS)


def release_checked(request: Request, *, actor: Person | None, route: str = "") -> None:
    """Check everything again, trusting no stored conclusion, then release."""
    given = request.attestations.filter(digest=request.digest).select_related("requirement")
    if not (terms.are_as_signed(request) and all(map(attestations.is_intact, given))):
        raise Refused(Reason.TAMPERED, then=partial(_hold_tampered, request))

    policy = current_policy()
    assess(request, policy)
    situation = queries.situation_of(request)
    if situation.open_holds:
        raise Refused(Reason.ON_HOLD)
    if not situation.is_authorised:
        missing = "; ".join(map(str, situation.unmet))
        raise Refused(Reason.NOT_AUTHORISED, missing=missing, then=partial(reassess, request))
    for obstacle in queries.obstacles_to(request):
        raise obstacle

    request.released_by, request.route = actor, route
    request.save(update_fields=["released_by", "route"])
    close(
        request,
        State.RELEASED,
        actor=actor,
        digest=request.digest,
        route=route,
        policy_version=current_version(),
        tier_minor=request.tier_minor,
    )
    request.kind.carry_out(request, policy)


def _take_effect(request: Request) -> None:
    """Release a change. If it cannot be made, the last signature still stands."""
    if request.expires_at < timezone.now():
        return
    try:
        with transaction.atomic():
            release_checked(request, actor=None)
    except Refused as refusal:
        request.refresh_from_db()
        ledger.record_refusal(refusal, attempt="release", actor=None, request_id=request.pk)
        if not refusal.then:
            close(request, State.CANCELLED, reason=str(refusal))


def _hold_tampered(request: Request) -> None:
    reason = "Its terms or approvals were altered in the database, not through Countersign."
    raise_hold(request, cause="tampered", reason=reason, queue=Queue.ALERTS)
