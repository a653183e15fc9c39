from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import URLPattern, path
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, parsers, status
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request as Call
from rest_framework.response import Response

from governance.files import MAX_DOCUMENT_BYTES, storing
from governance.people.api import owner_of
from governance.people.models import Scope
from governance.requests import actions, drafting, json_forms, queries
from governance.requests.kinds import kinds
from governance.requests.lists import RequestFilter
from governance.requests.models import Request
from governance.requests.serializers import (
    DigestSerializer,
    EntrySerializer,
    RequestDetailSerializer,
    RequestSerializer,
    UploadSerializer,
)
from governance.web.api import RefusalSerializer, validated


class AboutRequests(generics.GenericAPIView[Any]):
    lookup_url_kwarg = "request_id"
    filter_backends: Any = ()

    def get_queryset(self) -> QuerySet[Any]:
        return queries.visible_requests(owner_of(self.request))

    def describe(self, request: Request, code: int = status.HTTP_200_OK) -> Response:
        actions.note_seen([request], owner_of(self.request))
        return Response(RequestDetailSerializer(request).data, code)


class RequestList(AboutRequests, generics.ListAPIView[Request]):
    """List the requests that the token's owner may see, newest first."""

    queryset = Request.objects.none()  # Tells the schema which model this is about.
    serializer_class = RequestSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_class = RequestFilter

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        queries.fetch_situations(page or [])
        actions.note_seen(page or [], owner_of(self.request))
        return page


class RequestDetail(AboutRequests):
    serializer_class = RequestDetailSerializer

    def get(self, call: Call, request_id: UUID) -> Response:
        """Read a request: its terms, requirements and holds."""
        return self.describe(self.get_object())


class Timeline(AboutRequests):
    @extend_schema(responses=EntrySerializer(many=True))
    def get(self, call: Call, request_id: UUID) -> Response:
        """List what happened to a request, newest first."""
        request = self.get_object()
        actions.note_seen([request], owner_of(call))
        page: Any = self.paginate_queryset(queries.timeline_of(request))
        return self.get_paginated_response(EntrySerializer(page, many=True).data)


class SubmitDraft(AboutRequests):
    write_scope = Scope.SUBMIT

    @extend_schema(
        request=DigestSerializer, responses={200: RequestDetailSerializer, 409: RefusalSerializer}
    )
    def post(self, call: Call, request_id: UUID) -> Response:
        """Submit a draft."""
        request, sent = self.get_object(), validated(DigestSerializer, call)
        return self.describe(drafting.submit(request_id=request.pk, actor=owner_of(call), **sent))


class Documents(AboutRequests):
    write_scope = Scope.ATTACH
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(
        request=UploadSerializer, responses={201: RequestDetailSerializer, 409: RefusalSerializer}
    )
    def post(self, call: Call, request_id: UUID) -> Response:
        """Add a document. That changes the digest, and voids approvals and callbacks so far."""
        request, file = self.get_object(), validated(UploadSerializer, call)["file"]
        if file.size > MAX_DOCUMENT_BYTES:
            raise ValidationError({"file": ["A document may be 25 MB at most."]})
        with storing([file], "documents") as stored:
            request = drafting.edit(
                request_id=request.pk, actor=owner_of(call), digest=request.digest, documents=stored
            )
        return self.describe(request, status.HTTP_201_CREATED)


def proposing(route: str, kind_key: str) -> URLPattern:
    """The endpoint that submits one kind of request, validated by that kind's form."""
    kind = kinds()[kind_key]
    assert kind.form_class
    form_class, schema = kind.form_class, json_forms.schema_of(kind.form_class)
    key_help = "Sending a key again returns the request that it made the first time."

    class Propose(AboutRequests):
        write_scope = Scope.SUBMIT
        roles = kind.submitter_roles
        parser_classes = [parsers.JSONParser]

        @extend_schema(
            description=kind.summary,
            parameters=[OpenApiParameter("Idempotency-Key", str, "header", True, key_help)],
            request={"application/json": schema},
            responses={201: RequestDetailSerializer, 409: RefusalSerializer},
        )
        def post(self, call: Call) -> Response:
            key = call.headers.get("Idempotency-Key", "")
            if not (0 < len(key) <= 255 and key.isprintable()):
                raise ValidationError({"Idempotency-Key": ["Send one, of up to 255 characters."]})
            data = json_forms.form_data(call.data, schema)
            form = form_class(data, kind=kind, actor=owner_of(call))
            if not form.is_valid():
                raise ValidationError(json_forms.errors_of(form))
            request = form.save(key=key, draft=data.get("draft", False))
            return self.describe(request, status.HTTP_201_CREATED)

    return path(route, Propose.as_view(), name=route)


urlpatterns = [
    proposing("access-grants", "access"),
    proposing("disclosures", "disclosure"),
    path("requests", RequestList.as_view(), name="requests"),
    path("requests/<uuid:request_id>", RequestDetail.as_view(), name="request"),
    path("requests/<uuid:request_id>/timeline", Timeline.as_view(), name="timeline"),
    path("requests/<uuid:request_id>/submit", SubmitDraft.as_view(), name="submit"),
    path("requests/<uuid:request_id>/documents", Documents.as_view(), name="documents"),
]
