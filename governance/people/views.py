"""The pages about other people."""

from itertools import pairwise

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from governance.numbers.queries import numbers_of
from governance.people import actions, recovery
from governance.people.kinds import in_words
from governance.people.models import Delegation, Person, Recovery
from governance.people.rules import MAKE_CHANGES, Role
from governance.requests.forms import ReasonForm
from governance.requests.terms import changes
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, reporting

MANAGERS = (Role.ADMINISTRATOR, Role.SECURITY)


@allow(*Role)
def people(request: SignedIn) -> HttpResponse:
    current = Delegation.objects.filter(last_day__gte=timezone.localdate())
    context = {
        "people": Person.objects.order_by("-is_active", "name"),
        "delegations": current.select_related("approver", "delegate"),
        "recoveries": Recovery.objects.all(),
        "may_manage": request.user.has_any(MANAGERS),
        "may_object": request.user.has_any(MAKE_CHANGES),
    }
    return render(request, "people/list.html", context)


@allow(*Role)
def detail(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    history = [
        (newer.history_date, changed)
        for newer, older in pairwise(person.history.all()[:50])
        if (changed := changes(in_words(older.instance), in_words(newer.instance)))
    ]
    contact = f"person:{person.pk}"
    context = {
        "person": person,
        "standing": in_words(person),
        "history": history,
        "contact": contact,
        "numbers": numbers_of(contact),
        "may_manage": request.user.has_any(MANAGERS),
        "form": ReasonForm(),
    }
    return render(request, "people/detail.html", context)


@allow(*MANAGERS)
@require_POST
def suspend(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    if is_valid(request, form := ReasonForm(request.POST)):
        with reporting(request, f"{person} is suspended, and is signed out everywhere."):
            actions.suspend(person_id=person.pk, actor=request.user, **form.cleaned_data)
    return redirect(person)


@allow(*MANAGERS)
@require_POST
def sign_out(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    with reporting(request, f"{person} is signed out everywhere, and can sign in again."):
        actions.sign_out(person_id=person.pk, actor=request.user)
    return redirect(person)


@allow(Role.ADMINISTRATOR)
@require_POST
def resend_invitation(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    with reporting(request, f"A new invitation is on its way to {person.email}."):
        actions.resend_invitation(person_id=person.pk, actor=request.user)
    return redirect(person)


@allow(*MAKE_CHANGES)
@require_POST
def stop_recovery(request: SignedIn, recovery_id: int) -> HttpResponse:
    with reporting(request, "The recovery is stopped."):
        recovery.stop_recovery(recovery_id=recovery_id, actor=request.user)
    return redirect("people")
