from collections import defaultdict
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from governance.banking import actions, queries, returns
from governance.banking.forms import ReleaseForm
from governance.banking.models import BankFile, Return
from governance.company.models import PayingAccount
from governance.people.rules import SEE_PAYMENTS, Role
from governance.requests import turns
from governance.requests.actions import note_seen
from governance.requests.forms import ReasonForm
from governance.requests.models import RELEASED, Request, State
from governance.requests.rules import Situation
from governance.requests.views.reading import visible
from governance.web import downloads
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, reporting
from governance.web.lists import DayFilter, render_list

READY_SHOWN = 500
RETURNS_SHOWN = 200


class FileFilter(filters.FilterSet):
    first_day = DayFilter("released_at", "gte", label="Released from")
    last_day = DayFilter("released_at", "lt", label="To")


class FileTable(tables.Table):
    message_id = tables.Column("File", linkify=True, attrs={"td": {"class": "nowrap"}})
    account = tables.Column("From", accessor="account__name")
    count = tables.Column("Payments")
    totals = tables.Column("Total")
    released_at = tables.Column("Released")
    download_count = tables.Column("Downloaded")

    class Meta:
        empty_text = "No bank files match. One is written each time payments are released to it."

    def render_download_count(self, value: int) -> str:
        return {0: "Not yet", 1: "Once"}.get(value, f"{value} times")


@allow(*SEE_PAYMENTS)
def bank(request: SignedIn) -> HttpResponse:
    ready = list(queries.ready_payments()[:READY_SHOWN])
    note_seen(ready, request.user)
    by_account = defaultdict(list)
    for payment in ready:
        by_account[payment.details["paying_account"]].append(payment)
    groups = [
        (account, by_account[account.pk], _release_form(account))
        for account in PayingAccount.objects.filter(pk__in=by_account)
    ]
    files = BankFile.objects.select_related("account").order_by("-pk")
    return render_list(
        request, "banking/bank.html", files, FileFilter, FileTable, {"ready": groups}
    )


def _release_form(account: PayingAccount) -> ReleaseForm:
    return ReleaseForm(formats=queries.formats_for(account), auto_id=f"account{account.pk}_%s")


@allow(Role.FINANCE)
@require_POST
def release_to_file(request: SignedIn) -> HttpResponse:
    if is_valid(request, form := ReleaseForm(request.POST)):
        with reporting(request):
            return redirect(actions.release_to_file(actor=request.user, **form.cleaned_data))
    return redirect("bank")


@allow(*SEE_PAYMENTS)
def file_detail(request: SignedIn, file_id: int) -> HttpResponse:
    file = get_object_or_404(BankFile.objects.select_related("account", "released_by"), pk=file_id)
    context = {
        "file": file,
        "payments": file.requests.order_by("number"),
        "downloads": file.downloads.select_related("person"),
    }
    return render(request, "banking/file.html", context)


@allow(Role.FINANCE)
@require_POST
def download(request: SignedIn, file_id: int) -> HttpResponseBase:
    file = get_object_or_404(BankFile, pk=file_id)
    with reporting(request):
        actions.download(file_id=file.pk, actor=request.user, again="again" in request.POST)
        return downloads.serve(request, file.key, name=str(file))
    return redirect(file)


@allow(Role.FINANCE)
@require_POST
def reissue(request: SignedIn, request_id: UUID) -> HttpResponse:
    subject = visible(request, request_id)
    with reporting(request):
        return redirect(returns.reissue(request_id=subject.pk, actor=request.user))
    return redirect(subject)


@allow(Role.FINANCE)
@require_POST
def leave_unpaid(request: SignedIn, request_id: UUID) -> HttpResponse:
    subject = visible(request, request_id)
    if is_valid(request, form := ReasonForm(request.POST)):
        with reporting(request, "It stays unpaid."):
            returns.leave_unpaid(request_id=subject.pk, actor=request.user, **form.cleaned_data)
    return redirect(subject)


def panel(request: SignedIn, subject: Request, situation: Situation) -> str:
    if subject.kind_key != "payment":
        return ""
    if subject.state in RELEASED:
        returned = Return.objects.filter(line__request=subject)
        context = {
            "subject": subject,
            "file": subject.bank_files.first(),
            "returns": returned.select_related("line", "reissued_as")[:RETURNS_SHOWN],
            "undecided": queries.undecided_returns().filter(line__request=subject).exists(),
            "is_finance": request.user.has_any([Role.FINANCE]),
            "form": ReasonForm(auto_id="unpaid_%s"),
        }
        return render_to_string("banking/released.html", context, request)
    is_releaser = situation.staff[request.user.pk] in turns.releasers(subject, situation)
    if subject.state != State.AUTHORISED or not is_releaser:
        return ""
    if any(subject.kind.obstacles(subject)):
        return ""
    form = _release_form(PayingAccount.objects.get(pk=subject.details["paying_account"]))
    return render_to_string("banking/release.html", {"subject": subject, "form": form}, request)
