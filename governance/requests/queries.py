from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from uuid import UUID

from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone

from governance.company.queries import in_base
from governance.ledger.models import Entry
from governance.memory import remembered
from governance.numbers.queries import callable_contacts
from governance.people import queries as people
from governance.people.models import Person
from governance.policy.rules import Check, Need
from governance.refusals import Refused
from governance.requests.kinds import instructor_of, kinds
from governance.requests.models import (
    OPEN,
    RELEASED,
    Attestation,
    Hold,
    Mention,
    Party,
    Request,
    Requirement,
    State,
)
from governance.requests.rules import Capacity, Reason, Signoff, Situation

_SITUATION = ("requirements", "attestations", "parties", "holds")
SUSPICION_LASTS = timedelta(days=90)
#: In the ledger, but too many or too large for a request's timeline.
NOT_ON_TIMELINE = ("request.terms", "file.opened")


def visible_requests(person: Person) -> QuerySet[Request]:
    visible = [key for key, kind in kinds().items() if person.has_any(kind.viewer_roles)]
    if len(visible) == len(kinds()):
        return Request.objects.all()
    return Request.objects.filter(kind_key__in=visible)


def with_situations(requests: QuerySet[Request]) -> QuerySet[Request]:
    """Lets `situation_of` answer for any number of requests without another query."""
    return requests.prefetch_related(*_SITUATION)


@remembered
def all_open() -> Sequence[Request]:
    """With their situations. Several topics look through them for one inbox."""
    return list(with_situations(Request.objects.filter(state__in=OPEN)))


def fetch_situations(requests: Iterable[Request]) -> None:
    """The same for a page of a list, which shows nothing of a closed request's."""
    prefetch_related_objects([each for each in requests if each.is_open], *_SITUATION)


@remembered
def requirements_of(request: Request) -> Sequence[Requirement]:
    return list(request.requirements.all())


@remembered
def attestations_of(request: Request) -> Sequence[Attestation]:
    return list(request.attestations.all())


@remembered
def parties_to(request: Request) -> Sequence[Party]:
    return sorted(request.parties.all(), key=attrgetter("pk"))


@remembered
def holds_on(request: Request) -> Sequence[Hold]:
    return list(request.holds.all())


def situation_of(request: Request) -> Situation:
    needs = {each.pk: each.need for each in requirements_of(request)}
    parties: dict[int, frozenset[Capacity]] = defaultdict(frozenset)
    for party in parties_to(request):
        parties[party.person_id] |= {Capacity(party.capacity)}
    return Situation(
        needs=list(needs.values()),
        signoffs=[
            Signoff(
                *needs[each.requirement_id].key,
                actor=each.actor_id,
                on_behalf_of=each.on_behalf_of_id,
                by_passkey=each.passkey_signature is not None,
            )
            for each in attestations_of(request)
            if each.positive and each.digest == request.digest
        ],
        open_holds=sum(not hold.lifted_at for hold in holds_on(request)),
        parties=dict(parties),
        staff=people.staff(),
        approver_roles=request.kind.approver_roles,
        amount=request.tier_minor,
    )


def open_request(request_id: UUID, digest: str | None = None) -> Request:
    """The request, if it is still open and still has the terms that the actor saw."""
    request = Request.objects.get(pk=request_id)
    if not request.is_open:
        raise Refused(Reason.NOT_OPEN, state=request.state)
    # By the clock, so that it holds even when no worker has come by to mark it.
    if request.expires_at < timezone.now():
        raise Refused(Reason.NOT_OPEN, state=State.EXPIRED)
    if digest is not None and digest != request.digest:
        raise Refused(Reason.TERMS_CHANGED)
    return request


def submitted_request(request_id: UUID, digest: str) -> Request:
    request = open_request(request_id, digest)
    if not request.is_under_way:
        raise Refused(Reason.NOT_SUBMITTED)
    return request


def may_turn_down(request: Request, situation: Situation, person: int) -> bool:
    # Nobody may veto a change to their own roles.
    if Capacity.SUBJECT in situation.parties.get(person, ()):
        return False
    member = situation.staff[person]
    return bool(member.roles & request.kind.approver_roles or situation.approval_open_to(person))


def instruction_problems(request: Request) -> Iterator[Refused]:
    """Why the person named could not have given this instruction."""
    if not (person := instructor_of(request)):
        return
    limit = person.instruction_limit
    if not (person.may_instruct and person.in_standing):
        yield Refused(Reason.MAY_NOT_INSTRUCT, name=person)
    elif limit is not None and request.base_minor is None:
        yield Refused(Reason.LIMIT_UNCHECKABLE, name=person)
    elif limit is not None and (request.base_minor or 0) > limit:
        yield Refused(Reason.OVER_INSTRUCTION_LIMIT, name=person, limit=in_base(limit))


def obstacles_to(request: Request) -> list[Refused]:
    """Whatever besides requirements and holds would stop a release now."""
    return [*instruction_problems(request), *request.kind.obstacles(request)]


def open_requests_mentioning(keys: Iterable[str] | QuerySet[Mention, str]) -> QuerySet[Request]:
    mentions = Mention.objects.filter(key__in=keys).values("request")
    return Request.objects.filter(state__in=OPEN, pk__in=mentions)


def account_mentions(request: Request) -> QuerySet[Mention, str]:
    return request.mentions.filter(key__startswith="account:").values_list("key", flat=True)


def suspected_requests() -> QuerySet[Request]:
    return Request.objects.filter(suspected=True, ended_at__gte=timezone.now() - SUSPICION_LASTS)


def waiting_for(request: Request) -> str:
    """What an open request lacks, in a few words."""
    if not request.is_under_way:
        return ""
    situation = situation_of(request)
    checks = {need.check for need in situation.unmet}
    seats = len(situation.empty_seats)
    missing = {
        "callback": Check.CALLBACK in checks,
        f"{seats} approval{'s' * (seats > 1)}": seats,
        "security": Check.REVIEW in checks or situation.open_holds,
    }
    return ", ".join(name for name, lacking in missing.items() if lacking) or "release"


@dataclass(frozen=True)
class Step:
    """One requirement, as the request page and the API show it."""

    need: Need
    met: bool
    done_by: list[str]
    can_act: list[str]
    #: Why it cannot be met as things stand.
    problem: str


def steps_of(request: Request, situation: Situation) -> list[Step]:
    staff = situation.staff
    reachable = callable_contacts(
        [need.of for need in situation.needs], on_file_at=request.submitted_at
    )

    def name(signoff: Signoff) -> str:
        standing_in = f" for {staff[signoff.signer].name}" if signoff.on_behalf_of else ""
        return staff[signoff.actor].name + standing_in

    def problem(need: Need) -> str:
        if need in situation.unfillable:
            return "Nobody on today’s staff can do this, or too few can."
        if need.check is Check.CALLBACK and need.of not in reachable:
            return (
                f"{need.name} has no number to ring. It must have been registered before this "
                "request was submitted, and be past its cooling-off."
            )
        return ""

    def as_it_ended(need: Need) -> Step:
        """Whoever has left since, a closed request shows who signed it."""
        given = [each for each in situation.signoffs if (each.check, each.of) == need.key]
        met = request.state in RELEASED or situation.is_met(need)
        return Step(need, met, list(map(name, given)), can_act=[], problem="")

    if not request.is_open:
        return list(map(as_it_ended, situation.needs))
    return [
        Step(
            need,
            met=(met := situation.is_met(need)),
            done_by=list(map(name, situation.signoffs_for(need))),
            can_act=[] if met else [member.name for member in situation.who_can(need)],
            problem="" if met else problem(need),
        )
        for need in situation.needs
    ]


def timeline_of(request: Request) -> QuerySet[Entry]:
    return request.entries.exclude(event__in=NOT_ON_TIMELINE).select_related("actor")
