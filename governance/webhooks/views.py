import django_filters as filters
import django_tables2 as tables
from allauth.account.decorators import reauthentication_required
from django.conf import settings
from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from governance.people.rules import Role
from governance.requests import drafting
from governance.requests.models import UNDER_WAY, Request
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, reporting
from governance.web.lists import render_list
from governance.webhooks import actions, queries
from governance.webhooks.forms import RemovalForm
from governance.webhooks.kinds import WebhookChange
from governance.webhooks.models import Delivery
from governance.webhooks.queries import MANAGERS

READERS = (*MANAGERS, Role.AUDITOR)


class DeliveryFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label="Status",
        choices=[("waiting", "Not delivered"), ("delivered", "Delivered")],
        method="by_status",
    )

    def by_status(self, rows: QuerySet[Delivery], name: str, value: str) -> QuerySet[Delivery]:
        return rows.filter(delivered_at__isnull=value == "waiting")


class DeliveryTable(tables.Table):
    """It names no request, because administrators read it."""

    entry_id = tables.Column("Entry")
    at = tables.Column("When")
    event = tables.Column()
    status = tables.TemplateColumn(template_name="webhooks/status.html")
    attempts = tables.Column()
    answer = tables.Column("Last answer", default="")

    class Meta:
        empty_text = "No messages. Delivered ones are listed for 30 days."


@allow(*READERS)
def webhooks(request: SignedIn) -> HttpResponse:
    context = {
        "endpoints": queries.endpoints().order_by(F("removed_at").desc(nulls_first=True), "name"),
        "waiting": Request.objects.filter(state__in=UNDER_WAY, kind_key=WebhookChange.key),
        "hosts": settings.WEBHOOK_HOSTS,
        "may_manage": request.user.has_any(MANAGERS),
    }
    return render(request, "webhooks/list.html", context)


@allow(*READERS)
def detail(request: SignedIn, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(queries.endpoints().select_related("request"), pk=endpoint_id)
    deliveries = endpoint.deliveries.annotate(at=F("entry__at"), event=F("entry__event"))
    context = {
        "endpoint": endpoint,
        "may_manage": request.user.has_any(MANAGERS) and not endpoint.removed_at,
        "form": RemovalForm(),
    }
    rows = deliveries.order_by("-entry_id")
    return render_list(
        request, "webhooks/detail.html", rows, DeliveryFilter, DeliveryTable, context
    )


@allow(*MANAGERS)
@require_POST
@reauthentication_required
def show_secret(request: SignedIn, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(queries.endpoints(), pk=endpoint_id)
    with reporting(request):
        secret = actions.show_secret(endpoint_id=endpoint.pk, actor=request.user)
        return render(request, "webhooks/secret.html", {"endpoint": endpoint, "secret": secret})
    return redirect(endpoint)


@allow(*MANAGERS)
@require_POST
def send_test(request: SignedIn, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(queries.endpoints(), pk=endpoint_id)
    with reporting(request, "A test message is on its way. Reload this page to see the answer."):
        actions.send_test(endpoint_id=endpoint.pk, actor=request.user)
    return redirect(endpoint)


@allow(*MANAGERS)
@require_POST
def remove(request: SignedIn, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(queries.endpoints(), pk=endpoint_id)
    if is_valid(request, form := RemovalForm(request.POST)):
        with reporting(request):
            proposal = WebhookChange.removal(endpoint, **form.cleaned_data)
            made = drafting.propose(actor=request.user, proposal=proposal)
            messages.success(request, f"{made} is submitted.")
            return redirect(made)
    return redirect(endpoint)
