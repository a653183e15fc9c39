from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.ledger.models import Head
from governance.people.rules import Role
from governance.web.access import SignedIn, allow, public
from governance.web.inbox import tasks_for


@allow(*Role)
def inbox(request: SignedIn) -> HttpResponse:
    return render(request, "web/inbox.html", {"tasks": tasks_for(request.user)})


@public
def health(request: HttpRequest) -> HttpResponse:
    Head.objects.exists()
    return HttpResponse("ok", "text/plain; charset=utf-8")
