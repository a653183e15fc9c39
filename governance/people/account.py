"""The pages about one's own account."""

from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from allauth.usersessions.models import UserSession
from django.contrib.auth import login
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from governance.people import actions, queries, sessions
from governance.people.forms import PasswordForm, TokenForm
from governance.people.middleware import PASSED_SECOND_FACTOR
from governance.people.rules import Role
from governance.web.access import SignedIn, allow, public
from governance.web.feedback import refusals_on, reporting


@public
def join(request: HttpRequest, secret: str) -> HttpResponse:
    person = queries.invitee(secret)
    form = PasswordForm(request.POST or None, person=person)
    if person and form.is_valid():
        password_hash = make_password(form.cleaned_data["password"])
        with refusals_on(form):
            login(request, actions.join(secret=secret, password_hash=password_hash))
            return redirect("enrol")
    context = {"person": person, "form": form}
    return render(request, "people/join.html", context, status=200 if person else 404)


@allow(*Role)
def enrol(request: SignedIn) -> HttpResponse:
    if request.session.get(PASSED_SECOND_FACTOR):
        return redirect("account")
    return render(request, "people/enrol.html")


@allow(*Role)
def account(request: SignedIn) -> HttpResponse:
    sessions.note(request)
    context = {
        "sign_ins": sessions.sign_ins_of(request.user),
        "factors": Authenticator.objects.filter(user=request.user).order_by("pk"),
        "tokens": request.user.tokens.filter(expires_at__gt=timezone.now()),
    }
    return render(request, "people/account.html", context)


@allow(*Role)
@require_POST
def sign_out_everywhere(request: SignedIn) -> HttpResponse:
    actions.sign_out_everywhere(actor=request.user)
    return redirect("inbox")


@allow(*Role)
@require_POST
@reauthentication_required
def end_session(request: SignedIn, session_id: int) -> HttpResponse:
    others = UserSession.objects.exclude(session_key=request.session.session_key)
    session = get_object_or_404(others, pk=session_id, user=request.user)
    with reporting(request, "That browser is signed out."):
        actions.end_session(session_id=session.pk, actor=request.user)
    return redirect("account")


@allow(*Role)
@reauthentication_required
def new_token(request: SignedIn) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        with refusals_on(form):
            secret = actions.issue_token(actor=request.user, **form.cleaned_data)
    return render(request, "people/token.html", {"form": form, "secret": secret})


@allow(*Role)
@require_POST
def revoke_token(request: SignedIn, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=token_id)
    with reporting(request, f"“{token}” no longer works."):
        actions.revoke_token(token_id=token.pk, actor=request.user)
    return redirect("account")
