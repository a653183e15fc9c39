from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance.ledger.models import Entry
from governance.policy.rules import Check
from governance.requests import queries
from governance.requests.models import Hold, Request
from governance.requests.terms import terms_of


class RequestSerializer(serializers.ModelSerializer[Request]):
    kind = serializers.CharField(source="kind_key")
    on_hold = serializers.SerializerMethodField()
    waiting_for = serializers.SerializerMethodField()

    class Meta:
        model = Request
        fields = [
            "id",
            "number",
            "kind",
            "title",
            "state",
            "on_hold",
            "waiting_for",
            "digest",
            "submitted_at",
            "expires_at",
            "ended_at",
            "bank_reference",
        ]

    def get_on_hold(self, request: Request) -> bool:
        return request.is_open and any(not hold.lifted_at for hold in queries.holds_on(request))

    def get_waiting_for(self, request: Request) -> str:
        return queries.waiting_for(request)


class StepSerializer(serializers.Serializer[queries.Step]):
    check = serializers.ChoiceField(Check.choices, source="need.check")
    description = serializers.CharField(source="need")
    met = serializers.BooleanField()
    done_by = serializers.ListField(child=serializers.CharField())
    can_act = serializers.ListField(child=serializers.CharField())
    problem = serializers.CharField()


class HoldSerializer(serializers.ModelSerializer[Hold]):
    class Meta:
        model = Hold
        fields = ["reason", "queue", "raised_at", "lifted_at"]


class RequestDetailSerializer(RequestSerializer):
    terms = serializers.SerializerMethodField(help_text="Exactly what the digest covers.")
    requirements = serializers.SerializerMethodField()
    holds = HoldSerializer(many=True)

    class Meta(RequestSerializer.Meta):
        fields = [*RequestSerializer.Meta.fields, "terms", "requirements", "holds", "findings"]

    def get_terms(self, request: Request) -> dict[str, Any]:
        return terms_of(request)

    @extend_schema_field(StepSerializer(many=True))
    def get_requirements(self, request: Request) -> Any:
        steps = queries.steps_of(request, queries.situation_of(request))
        return [StepSerializer(step).data for step in steps]


class EntrySerializer(serializers.ModelSerializer[Entry]):
    actor = serializers.CharField(allow_null=True)
    text = serializers.CharField(source="__str__")

    class Meta:
        model = Entry
        fields = ["number", "at", "event", "actor", "text", "hash"]


class DigestSerializer(serializers.Serializer[Any]):
    digest = serializers.CharField(help_text="The digest of the terms as you last read them.")


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
