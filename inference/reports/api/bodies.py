"""Requests and answers that are pydantic models, since the engine defines them so."""

from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.api.bodies import query_of
from inference.reports.subject import Chains


class ChainsSerializer(serializers.Serializer):
    chains = serializers.ChoiceField(["approved", "all"], default="approved")


def chains_of(request: Request) -> Chains:
    return query_of(request, ChainsSerializer)["chains"]


def answer(model: BaseModel, status: int = 200) -> Response:
    return Response(model.model_dump(mode="json"), status)
