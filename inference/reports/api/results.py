"""Results, validation and DEM comparison. GET gives what is stored; POST also starts the job for it."""

from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField, get_video
from annotation.uploads.actions import whole_upload
from granreview.api.bodies import body_of, query_of
from granreview.bin import move_to_bin
from granreview.errors import Conflict
from granreview.models import Role
from granreview.permissions import get_in_project, get_project, user_of
from inference.engine.measure.calibration import parse_document
from inference.engine.measure.dem_compare import DemMapping
from inference.engine.measure.validation import Estimator, Turntable
from inference.reports import simulations
from inference.reports.api.bodies import ChainsSerializer, answer, chains_of
from inference.reports.computing import Computed, checks_of, comparison_of, results_of
from inference.reports.dashboard import ProjectProgress, RunComparison, compare_runs, project_progress
from inference.reports.models import Simulation
from inference.reports.results import DemComparison, RunResults
from inference.reports.subject import Subject
from inference.reports.validating import Checks, truths_of, turntable_of
from inference.review.standing import standing_of
from inference.runs.models import Run


class ResultsState(BaseModel):
    data: RunResults | None
    job: int | None


class ChecksState(BaseModel):
    data: Checks | None
    job: int | None


class DemState(BaseModel):
    data: DemComparison | None
    job: int | None


class RunStanding(BaseModel):
    chains: int
    approved: int


class TurntableState(BaseModel):
    turntable: Turntable | None


class EstimatorSerializer(serializers.Serializer):
    estimator = serializers.ChoiceField(get_args(Estimator), default="registration")


class NewSimulationSerializer(serializers.Serializer):
    upload = IdField()


class SimulationSerializer(serializers.ModelSerializer):
    columns = serializers.ListField(child=serializers.CharField())
    sample = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    mapping = serializers.DictField(allow_null=True, help_text="A DemMapping")

    class Meta:
        model = Simulation
        fields = ["id", "name", "columns", "sample", "mapping"]


def _finished_run(request: Request, run_id: int, role: Role = Role.ANNOTATOR) -> Run:
    run = get_in_project(request, Run.objects.select_related("video"), run_id, role)
    if not run.finished:
        raise Conflict("There are results once the analysis has finished.")
    return run


def _simulation(request: Request, simulation_id: int, role: Role = Role.ANNOTATOR) -> Simulation:
    return get_in_project(request, Simulation.objects, simulation_id, role, via="run__project")


def _state(request: Request, computed: Computed[Any]) -> Response:
    if request.method == "POST":
        computed.start(user_of(request))
    job, data = computed.job(), computed.stored()
    return Response(
        {"data": data and data.model_dump(mode="json"), "job": job.pk if job and not data else None}
    )


@extend_schema(responses=RunStanding)
@api_view(["GET"])
def standing(request: Request, run_id: int) -> Response:
    found = standing_of(_finished_run(request, run_id))
    return answer(RunStanding(chains=found.chains, approved=len(found.approved)))


@extend_schema(request=None, parameters=[ChainsSerializer], responses=ResultsState)
@api_view(["GET", "POST"])
def results(request: Request, run_id: int) -> Response:
    return _state(request, results_of(Subject(_finished_run(request, run_id), chains_of(request))))


@extend_schema(request=None, parameters=[EstimatorSerializer], responses=ChecksState)
@api_view(["GET", "POST"])
def validation(request: Request, run_id: int) -> Response:
    run = _finished_run(request, run_id)
    if not truths_of(run.video):
        return answer(ChecksState(data=Checks(checks=[]), job=None))
    return _state(
        request, checks_of(Subject(run, "all"), query_of(request, EstimatorSerializer)["estimator"])
    )


class TurntableView(APIView):
    @extend_schema(responses=TurntableState)
    def get(self, request: Request, video_id: int) -> Response:
        return answer(TurntableState(turntable=turntable_of(get_video(request, video_id))))

    @extend_schema(request=Turntable, responses={204: None})
    def put(self, request: Request, video_id: int) -> Response:
        video = get_video(request, video_id, Role.REVIEWER)
        simulations.set_turntable(
            video, user_of(request), parse_document(Turntable, request.data, "The turntable")
        )
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, video_id: int) -> Response:
        simulations.set_turntable(get_video(request, video_id, Role.REVIEWER), user_of(request), None)
        return Response(status=204)


class SimulationsView(APIView):
    @extend_schema(responses=SimulationSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        return Response(
            SimulationSerializer(_finished_run(request, run_id).simulations.all(), many=True).data
        )

    @extend_schema(request=NewSimulationSerializer, responses={201: SimulationSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        run, user = _finished_run(request, run_id, Role.REVIEWER), user_of(request)
        upload = whole_upload(run.project, user, body_of(request, NewSimulationSerializer)["upload"])
        return Response(SimulationSerializer(simulations.add_simulation(run, user, upload)).data, 201)


class SimulationView(APIView):
    @extend_schema(request=DemMapping, responses={204: None})
    def put(self, request: Request, simulation_id: int) -> Response:
        simulation = _simulation(request, simulation_id, Role.REVIEWER)
        simulations.map_simulation(
            simulation, user_of(request), parse_document(DemMapping, request.data, "The mapping")
        )
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, simulation_id: int) -> Response:
        move_to_bin(_simulation(request, simulation_id, Role.REVIEWER), user_of(request))
        return Response(status=204)


@extend_schema(request=None, parameters=[ChainsSerializer], responses=DemState)
@api_view(["GET", "POST"])
def dem_comparison(request: Request, simulation_id: int) -> Response:
    simulation = _simulation(request, simulation_id)
    if simulation.mapping is None:
        raise Conflict("Say first which columns hold the time, the id and the position.")
    return _state(request, comparison_of(Subject(simulation.run, chains_of(request)), simulation))


@extend_schema(responses=ProjectProgress)
@api_view(["GET"])
def progress(request: Request, project_id: int) -> Response:
    return answer(project_progress(get_project(request, project_id)))


@extend_schema(request=None, parameters=[ChainsSerializer], responses=RunComparison)
@api_view(["GET", "POST"])
def comparison(request: Request, project_id: int) -> Response:
    project = get_project(request, project_id)
    return answer(
        compare_runs(project, chains_of(request), user_of(request) if request.method == "POST" else None)
    )
