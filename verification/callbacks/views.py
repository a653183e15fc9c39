from uuid import UUID

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from governance.numbers.queries import callable_numbers
from governance.payees.models import Payee
from governance.people.rules import SEE_PAYMENTS
from governance.policy.rules import Check
from governance.requests.models import Request
from governance.requests.queries import requirements_of, situation_of
from governance.requests.rules import CALLERS, Situation
from governance.requests.views.reading import visible
from governance.web.access import SignedIn, allow
from governance.web.feedback import refusals_on
from verification.callbacks import actions, queries
from verification.callbacks.forms import CallbackForm
from verification.callbacks.models import Attempt
from verification.callbacks.rules import Outcome, Reason

NEWS = {
    Outcome.CONFIRMED: (messages.SUCCESS, "That matches. The callback is done."),
    Outcome.NO_ANSWER: (messages.INFO, "Noted. You will be reminded in half an hour."),
    Outcome.MISMATCH: (
        messages.WARNING,
        "That does not match the request. Ask them to say it all once more; do not prompt them.",
    ),
    Outcome.DENIED: (
        messages.WARNING,
        "The request is rejected, security is alerted, and anything else to that account is held.",
    ),
}


@allow(*SEE_PAYMENTS)
def callback_list(request: SignedIn) -> HttpResponse:
    context = {
        "due": [(each, each.is_open_to(request.user)) for each in queries.all_due()],
        "attempts": Attempt.objects.select_related("request", "number", "caller").reverse()[:50],
    }
    return render(request, "callbacks/list.html", context)


@allow(*CALLERS)
def call(request: SignedIn, request_id: UUID, contact: str) -> HttpResponse:
    """The blind read-back. Neither this page nor its title may show any of the terms."""
    subject = visible(request, request_id)
    needs = {each.need.key: each.need for each in requirements_of(subject)}
    if not (need := needs.get((Check.CALLBACK, contact))):
        raise Http404
    numbers = list(callable_numbers(contact, on_file_at=subject.submitted_at))
    form = CallbackForm(
        request.POST or None,
        numbers=numbers,
        questions=subject.kind.read_back(subject, contact),
        initial={"digest": subject.digest},
    )
    if form.is_valid():
        with refusals_on(form):
            outcome = actions.record_callback(
                request_id=subject.pk, actor=request.user, **form.arguments()
            )
            messages.add_message(request, *NEWS[outcome])
            return redirect(request.path if outcome is Outcome.MISMATCH else "inbox")

    situation = situation_of(subject)
    barred = situation.reason_not_to(Check.CALLBACK, request.user.pk)
    barred = barred or (queries.is_with_security(subject) and Reason.WITH_SECURITY) or None
    what, _, pk = contact.partition(":")
    context = {
        "subject": subject,
        "need": need,
        "ask_for": Payee.objects.get(pk=pk).contact_name if what == "payee" else "",
        "numbers": numbers,
        "form": form,
        "barred": barred and barred.value,
        "done": situation.is_met(need),
        "attempts": subject.callbacks.filter(number__contact=contact).select_related(
            "number", "caller"
        ),
    }
    return render(request, "callbacks/call.html", context)


def panel(request: SignedIn, subject: Request, situation: Situation) -> str:
    prefetch_related_objects([subject], "callbacks__number", "callbacks__caller")
    mine = [each for each in queries.due_on(subject, situation) if each.is_open_to(request.user)]
    context = {"due": mine, "attempts": subject.callbacks.all()}
    return render_to_string("callbacks/panel.html", context)
