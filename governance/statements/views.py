from uuid import uuid4

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from governance.payments.models import Line
from governance.people.rules import SEE_PAYMENTS, Role
from governance.requests.actions import note_seen
from governance.requests.kinds import kinds
from governance.requests.models import Request
from governance.requests.rules import Situation
from governance.statements import alerts, queries, standing
from governance.statements.forms import ClosingForm, DisputeForm, ExplanationForm
from governance.statements.kinds import Explanation
from governance.statements.models import Alert, Booking, Rule
from governance.statements.rules import DEBITS_AT_ONCE, Standing
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, refusals_on, reporting
from governance.web.forms import DateField
from governance.web.lists import render_list

LINES_SHOWN = 50


@allow(*SEE_PAYMENTS)
def overview(request: SignedIn) -> HttpResponse:
    in_force = Rule.objects.filter(ended_at=None, last_day__gte=timezone.localdate())
    context = {
        "alerts": queries.open_alerts()[: queries.LISTED],
        "groups": queries.groups_of(queries.unexplained_debits()),
        "coverage": queries.coverage(),
        "rules": in_force.select_related("request"),
        "listed": queries.LISTED,
    }
    return render(request, "statements/overview.html", context)


class BookingDayFilter(filters.DateFilter):
    field_class = DateField


class BookingFilter(filters.FilterSet):
    standing = filters.ChoiceFilter(label="Standing", choices=Standing.choices)
    first_day = BookingDayFilter("day", "gte", label="Booked from")
    last_day = BookingDayFilter("day", "lte", label="To")


class BookingTable(tables.Table):
    day = tables.Column(attrs={"td": {"class": "nowrap"}})
    account = tables.Column("Our account", accessor="account__name")
    party = tables.Column("Other party", default="")
    remittance = tables.Column("Reference", default="")
    money = tables.Column("Amount", attrs={"td": {"class": "figure"}, "th": {"class": "figure"}})
    standing = tables.Column()

    class Meta:
        empty_text = "No bookings match. They appear here once a statement is imported."

    def render_money(self, record: Booking) -> str:
        return f"{'−' if record.is_debit else '+'} {record.money}"

    def render_standing(self, record: Booking, value: str) -> str:
        if record.alert_id:
            url = reverse("bypass-alert", args=[record.alert_id])
        elif record.group:
            url = reverse("debit-group", args=[record.group])
        elif why := record.rule.request_id if record.rule else record.explanation_id:
            url = reverse("request", args=[why])
        elif record.request_id:
            url = reverse("request", args=[record.request_id])
        else:
            return value
        return format_html('<a href="{}">{}</a>', url, value)


@allow(*SEE_PAYMENTS)
def bookings(request: SignedIn) -> HttpResponse:
    rows = (
        Booking.objects.prefetch_related("account", "rule").defer("lines").order_by("-day", "-pk")
    )
    return render_list(request, "statements/bookings.html", rows, BookingFilter, BookingTable)


@allow(*SEE_PAYMENTS)
def group(request: SignedIn, group: str) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    if sent and not request.user.has_any(Explanation.submitter_roles):
        raise PermissionDenied
    form = ExplanationForm(*sent, kind=kinds()[Explanation.key], actor=request.user)
    key = request.POST.get("once", "")[:64] or uuid4().hex
    if form.is_valid():
        with refusals_on(form):
            made = form.save(key=key)
            messages.success(request, f"{made} is submitted.")
            return redirect(made)
    debits = queries.unexplained_debits().filter(group=group).order_by("day", "pk")
    listed = list(debits.select_related("explanation", "request")[:DEBITS_AT_ONCE])
    context = {
        "debits": listed,
        "form": form,
        "once": key,
        "chosen": request.POST.getlist("debits")
        if sent
        else [
            str(each.pk) for each in listed if not (each.explanation and each.explanation.is_open)
        ],
        "may_dispute": request.user.has_any(alerts.DISPUTERS),
    }
    return render(request, "statements/group.html", context)


@allow(*alerts.DISPUTERS)
@require_POST
def dispute(request: SignedIn) -> HttpResponse:
    if is_valid(request, form := DisputeForm(request.POST)):
        with reporting(request, "Security has been alerted."):
            ids = [debit.pk for debit in form.cleaned_data["debits"]]
            alerts.dispute(actor=request.user, debit_ids=ids)
    return redirect("reconciliation")


@allow(*SEE_PAYMENTS)
def alert_detail(request: SignedIn, alert_id: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.select_related("request", "closed_by"), pk=alert_id)
    debits = list(alert.debits.order_by("day", "pk")[:DEBITS_AT_ONCE])
    ids = [line for debit in debits for line in debit.lines][:LINES_SHOWN]
    lines = Line.objects.filter(pk__in=ids).select_related("request")
    note_seen([alert.request] if alert.request else [], request.user)
    form = ClosingForm()
    if all(line.settled_on for line in lines):
        del form.fields["paid"]
    context = {"alert": alert, "debits": debits, "lines": lines, "form": form}
    return render(request, "statements/alert.html", context)


@allow(Role.SECURITY)
@require_POST
def close_alert(request: SignedIn, alert_id: int) -> HttpResponse:
    alert = get_object_or_404(Alert, pk=alert_id)
    if is_valid(request, form := ClosingForm(request.POST)):
        with reporting(request, "The alert is closed."):
            alerts.close_alert(alert_id=alert.pk, actor=request.user, **form.cleaned_data)
    return redirect(alert)


@allow(Role.FINANCE, Role.SECURITY)
@require_POST
def end_rule(request: SignedIn, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(Rule, pk=rule_id)
    with reporting(request, f"“{rule}” has ended."):
        standing.end_rule(rule_id=rule.pk, actor=request.user)
    return redirect("reconciliation")


def panel(request: SignedIn, subject: Request, situation: Situation) -> str:
    found = subject.bypass_alerts.order_by("pk") if subject.kind_key == "payment" else []
    return render_to_string("statements/panel.html", {"alerts": found})
