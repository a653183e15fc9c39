"""Making and changing the terms of a request."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import timedelta
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Max
from django.utils import timezone
from django.utils.module_loading import import_string

from governance.company.queries import is_live
from governance.files import StoredFile
from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.notices.actions import notify
from governance.people import queries as people
from governance.people.models import Person
from governance.people.rules import Role
from governance.policy.document import CALLS, Channel, Policy, Screening
from governance.policy.queries import current_policy
from governance.policy.rules import Check
from governance.refusals import Refused
from governance.requests import progress, queries, terms
from governance.requests.holds import raise_hold
from governance.requests.kinds import Finding, Proposal, kinds
from governance.requests.models import Mention, Party, Queue, Request, State, Submission
from governance.requests.rules import Capacity, Reason, barred_from_answering
from governance.signing import digest_of
from governance.topic import contributions

URGENT_WITHIN = timedelta(hours=4)
FINDINGS_SHOWN_PER_RULE = 5


@action
def propose(
    *,
    actor: Person,
    proposal: Proposal,
    documents: Sequence[StoredFile] = (),
    recordings: Sequence[StoredFile] = (),
    draft: bool = False,
    follows: Request | None = None,
    once: tuple[str, str] | None = None,
) -> Request:
    """Make a request and, unless it is a draft, submit it.

    `once` is an idempotency key and a fingerprint of the input. Given again, it returns the
    request that it made the first time.
    """
    people.require_role(actor, kinds()[proposal.kind].submitter_roles)
    if not is_live():
        raise Refused(Reason.SETUP_UNFINISHED)
    if once and (earlier := Submission.objects.filter(key=once[0]).first()):
        if earlier.fingerprint != once[1]:
            raise Refused(Reason.KEY_REUSED)
        return earlier.request

    last_number = Request.objects.aggregate(last=Max("number"))["last"] or 0
    request = Request(
        number=last_number + 1, kind_key=proposal.kind, submitter=actor, follows=follows
    )
    _write(request, proposal)
    if once:
        Submission.objects.create(key=once[0], fingerprint=once[1], request=request)
    _revise(request, actor, Capacity.SUBMITTER, documents)
    _record("request.drafted" if draft else "request.submitted", request, actor)
    _attach(request, recordings, actor, proposal.about_recordings)
    if not draft:
        _put_forward(request)
    return request


@action
def submit(*, request_id: UUID, actor: Person, digest: str) -> Request:
    """Submit a draft as it stands."""
    request = queries.open_request(request_id, digest)
    people.require_role(actor, request.kind.submitter_roles)
    if request.state != State.DRAFT:
        raise Refused(Reason.NOT_A_DRAFT)
    _revise(request, actor, Capacity.SUBMITTER)
    _record("request.submitted", request, actor)
    _put_forward(request)
    return request


@action
def edit(
    *,
    request_id: UUID,
    actor: Person,
    digest: str,
    proposal: Proposal | None = None,
    documents: Sequence[StoredFile] = (),
    recordings: Sequence[StoredFile] = (),
) -> Request:
    """Change the terms or add documents. That voids what was signed, and lowers nothing."""
    request = queries.open_request(request_id, digest)
    people.require_role(actor, request.kind.submitter_roles)
    if proposal and not (request.kind.is_editable(request) and proposal.kind == request.kind_key):
        raise Refused(Reason.NOT_EDITABLE)

    before = terms.comparable(request)
    if proposal:
        _write(request, proposal)
    _revise(request, actor, Capacity.EDITOR, documents)
    changes = terms.changes(before, terms.comparable(request))
    _record("request.edited", request, actor, changes=changes)
    _attach(request, recordings, actor, proposal.about_recordings if proposal else {})
    if request.is_under_way:
        _put_forward(request)
    return request


def _write(request: Request, proposal: Proposal) -> None:
    by_invoice = proposal.channel == Channel.INVOICE
    request.details = proposal.details
    request.purpose = proposal.purpose
    request.channel = proposal.channel
    request.instructed_by = None if by_invoice else proposal.instructed_by
    request.urgent = proposal.urgent
    request.secret = proposal.secret
    request.no_recording_reason = proposal.no_recording_reason
    request.imported = proposal.imported
    if request.kind.instructed and not (by_invoice or (request.channel and request.instructed_by)):
        raise Refused(Reason.INSTRUCTOR_MISSING)
    request.save()
    request.kind.store_parts(request, proposal.parts)


def _revise(
    request: Request, actor: Person, capacity: Capacity, documents: Sequence[StoredFile] = ()
) -> None:
    """Begin a new revision: a new digest, its parties and its deadlines."""
    kind, policy, now = request.kind, current_policy(), timezone.now()
    for document in documents:
        request.documents.create(**asdict(document))

    parties, mentions = [(actor.pk, capacity), *kind.parties(request)], set(kind.mentions(request))
    if request.instructed_by_id:
        parties.append((request.instructed_by_id, Capacity.INSTRUCTOR))
        mentions.add(f"person:{request.instructed_by_id}")
    Party.objects.bulk_create(
        [Party(request=request, person_id=person, capacity=part) for person, part in parties],
        ignore_conflicts=True,
    )
    Mention.objects.bulk_create(
        [Mention(request=request, key=key) for key in mentions], ignore_conflicts=True
    )

    escalate_after = timedelta(hours=policy.escalate_after_hours)
    request.revision += 1
    request.revised_at = now
    request.due_at = now + (
        min(URGENT_WITHIN, escalate_after) if request.urgent else escalate_after
    )
    request.expires_at = max(
        now + timedelta(days=policy.expire_after_days), kind.open_until(request) or now
    )
    request.reminded = request.escalated = False
    request.title, request.base_minor = kind.title(request)[:300], kind.worth(request)
    request.entity = kind.entity(request)
    signed = terms.terms_of(request)
    request.digest = digest_of(signed)
    request.save()
    ledger.append(
        "request.terms",
        request_id=request.pk,
        revision=request.revision,
        digest=request.digest,
        terms=signed,
    )


def _record(event: str, request: Request, actor: Person, **data: object) -> None:
    ledger.append(
        event,
        actor=actor,
        request_id=request.pk,
        number=request.number,
        kind=request.kind_key,
        title=request.title,
        entity=request.entity,
        digest=request.digest,
        base_minor=request.base_minor,
        parties=[(party.person_id, party.capacity) for party in queries.parties_to(request)],
        **data,
    )


def _attach(
    request: Request, recordings: Sequence[StoredFile], actor: Person, about: dict[str, str]
) -> None:
    attach = import_string(settings.ATTACH_RECORDING)
    for file in recordings:
        attach(request_id=request.pk, actor=actor, file=file, **about)


def _put_forward(request: Request) -> None:
    """Check the current revision, and set what it must go through."""
    policy = current_policy()
    for refusal in queries.instruction_problems(request):
        raise refusal
    request.state = State.PENDING
    request.submitted_at = request.submitted_at or timezone.now()
    findings = [*request.kind.findings(request, policy), *_pressure(request)]
    request.findings = list(_by_rule(findings, policy))
    progress.assess(request, policy)
    request.save(update_fields=["state", "submitted_at", "findings"])

    situation = queries.situation_of(request)
    for need in barred_from_answering(situation):
        raise Refused(Reason.ANSWERS_OWN_CALLBACK, name=need.name)
    if request.revision > 1:
        for need in situation.needs:
            if need.check is Check.CALLBACK and not request.kind.read_back(request, need.of):
                raise Refused(Reason.CALLBACK_STRANDED, name=need.name)

    _expect_recording(request)
    for finding in filter(itemgetter("blocks"), request.findings):
        cause = f"screening:{finding['rule']}:{request.revision}"
        raise_hold(request, cause=cause, reason=finding["text"], queue=Queue.HIGH_STAKES)
    shared = queries.suspected_requests().filter(
        mentions__key__in=queries.account_mentions(request)
    )
    for suspected in shared.distinct():
        progress.hold_for_sharing_an_account(request, suspected=suspected)
    request.kind.on_submit(request)
    for check in contributions("submission_checks"):
        check(request)
    if request.urgent:
        _alert_everyone(request)
    progress.settle(request)


def _expect_recording(request: Request) -> None:
    if request.channel not in CALLS or request.holds.filter(cause__startswith="recording").exists():
        return
    if not request.no_recording_reason:
        raise Refused(Reason.RECORDING_MISSING)
    reason = "The instruction came by call, and there is no recording of it."
    raise_hold(request, cause="recording:missing", reason=reason, queue=Queue.LOW_CONFIDENCE)


def _by_rule(findings: Iterable[Finding], policy: Policy) -> Iterator[dict[str, Any]]:
    for rule, group in groupby(sorted(findings, key=attrgetter("rule")), attrgetter("rule")):
        texts = list(dict.fromkeys(finding.text for finding in group))
        text = " ".join(texts[:FINDINGS_SHOWN_PER_RULE])
        if (more := len(texts) - FINDINGS_SHOWN_PER_RULE) > 0:
            text += f" And {more:,} more like these."
        yield {"rule": rule, "name": rule.label, "text": text, "blocks": rule in policy.blocking}


def _pressure(request: Request) -> Iterator[Finding]:
    if request.urgent:
        yield Finding(Screening.URGENCY, "The submitter was told to hurry. That removes no step.")
    if request.secret:
        yield Finding(Screening.SECRECY, "The submitter was told to keep this secret.")


def _alert_everyone(request: Request) -> None:
    notify(
        people.addresses_of(Role.SECURITY),
        occasion=f"urgent:{request.pk}",
        subject=f"Urgent: {request} was submitted",
        text="Everyone who can act on it has been told. It still takes every step.",
    )
