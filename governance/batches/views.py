from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from governance.batches import actions, jobs, queries
from governance.batches.forms import AnswersForm
from governance.batches.importers import importers
from governance.batches.models import Upload
from governance.files import storing
from governance.people.rules import SEE_PAYMENTS, Role
from governance.requests.actions import note_seen
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, refusals_on, reporting
from governance.web.lists import render_list

UPLOADERS = (Role.FINANCE, Role.SECURITY)
ROWS_A_PAGE = 250


class UploadFilter(filters.FilterSet):
    kind = filters.ChoiceFilter(
        label="Of", choices=lambda: [(key, key.capitalize()) for key in importers()]
    )


class UploadTable(tables.Table):
    name = tables.Column("File", linkify=True)
    kind = tables.Column("Of")
    state = tables.Column()
    uploader = tables.Column("By", default="A command")
    uploaded_at = tables.Column("When")

    class Meta:
        empty_text = "No files have been imported that match."

    def render_kind(self, value: str) -> str:
        return value.capitalize()

    def render_state(self, record: Upload, value: str) -> str:
        tones: dict[str, str] = {Upload.State.DONE: "good", Upload.State.STOPPED: "warn"}
        tone, words = ("bad", "Failed") if record.has_failed else (tones.get(record.state), value)
        return format_html('<span class="badge {}">{}</span>', tone or "info", words)


@allow(*SEE_PAYMENTS)
def upload_list(request: SignedIn) -> HttpResponse:
    uploads = queries.visible_uploads(request.user).select_related("uploader", "job")
    mine = [each for each in importers().values() if request.user.has_any(each.roles)]
    rows = uploads.defer("report", "problems").order_by("-pk")
    context = {"importers": mine}
    return render_list(request, "batches/list.html", rows, UploadFilter, UploadTable, context)


@allow(*UPLOADERS)
def new(request: SignedIn, kind: str) -> HttpResponse:
    if not (importer := importers().get(kind)):
        raise Http404
    if not request.user.has_any(importer.roles):
        raise PermissionDenied
    form = importer.form_class(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        with refusals_on(form), storing([form.cleaned_data["file"]], "imports") as [file]:
            upload = actions.upload_file(
                actor=request.user, kind=kind, file=file, options=form.options()
            )
            return redirect(jobs.read_if_quick(upload))
    return render(request, "batches/new.html", {"importer": importer, "form": form})


def _visible(request: SignedIn, upload_id: int) -> Upload:
    uploads = queries.visible_uploads(request.user).select_related("uploader", "job")
    return get_object_or_404(uploads.defer("report", "problems"), pk=upload_id)


@allow(*SEE_PAYMENTS)
def detail(request: SignedIn, upload_id: int) -> HttpResponse:
    upload = _visible(request, upload_id)
    if request.htmx:
        if upload.state == Upload.State.WORKING and not upload.has_failed:
            return render(request, "batches/progress.html", {"upload": upload})
        return HttpResponseClientRedirect(_where_next(request, upload))
    made = list((upload.repeats or upload).requests.order_by("number"))
    note_seen(made, request.user)
    listed = upload.problems or upload.report.get("rows", [])
    context: dict[str, Any] = {
        "upload": upload,
        "report": upload.report,
        "made": made,
        "rows": Paginator(listed, ROWS_A_PAGE).get_page(request.GET.get("page")),
        "is_mine": upload.uploader_id == request.user.pk,
        "answers_form": AnswersForm(questions=upload.asked),
    }
    return render(request, "batches/detail.html", context)


def _where_next(request: SignedIn, upload: Upload) -> str:
    """Straight to the request, when the import has made just one."""
    if len(made := upload.requests.all()) != 1:
        return upload.get_absolute_url()
    messages.success(request, f"{made[0]} is submitted.")
    return made[0].get_absolute_url()


@allow(*UPLOADERS)
@require_POST
def answer(request: SignedIn, upload_id: int) -> HttpResponse:
    upload = _visible(request, upload_id)
    if is_valid(request, form := AnswersForm(request.POST, questions=upload.asked)):
        with reporting(request):
            given = form.cleaned_data
            jobs.read_if_quick(
                actions.answer(upload_id=upload.pk, actor=request.user, answers=given)
            )
    return redirect(upload)


@allow(Role.FINANCE)
@require_POST
def confirm(request: SignedIn, upload_id: int) -> HttpResponse:
    upload, digest = _visible(request, upload_id), request.POST.get("digest", "")
    with reporting(request):
        jobs.read_if_quick(actions.confirm(upload_id=upload.pk, actor=request.user, digest=digest))
    return redirect(_where_next(request, upload))
