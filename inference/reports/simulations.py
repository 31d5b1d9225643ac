"""Keeping uploaded DEM trajectories, and the turntable that a video shows."""

from pathlib import PurePosixPath

from django.db import transaction

from annotation.models import Upload, Video
from annotation.uploads.actions import discard
from granreview.errors import InputError
from granreview.events import record_event
from granreview.folders import link_or_copy, make_empty
from granreview.models import User
from inference.engine.measure.dem_compare import DemMapping
from inference.engine.measure.validation import Turntable
from inference.engine.number_table import find_layout
from inference.reports.models import Simulation, TurntableTruth
from inference.runs.models import Run


@transaction.atomic
def add_simulation(run: Run, actor: User, upload: Upload) -> Simulation:
    file, *others = upload.files.all()
    name = PurePosixPath(file.name).name[:300]
    if others:
        raise InputError("Choose one CSV file that holds every time step.")
    file.path.touch()
    layout = find_layout(file.path, name)
    simulation = run.simulations.create(name=name, columns=layout.columns, sample=layout.sample)
    make_empty(simulation.folder)
    link_or_copy(file.path, simulation.path)
    discard(upload)
    _announce(simulation, actor)
    return simulation


@transaction.atomic
def map_simulation(simulation: Simulation, actor: User, mapping: DemMapping) -> None:
    simulation.mapping = mapping.model_dump()
    simulation.save()
    _announce(simulation, actor)


@transaction.atomic
def set_turntable(video: Video, actor: User, turntable: Turntable | None) -> None:
    TurntableTruth.objects.filter(video=video).delete()
    if turntable:
        TurntableTruth.objects.create(video=video, turntable=turntable.model_dump(mode="json"))
    record_event("turntable.changed", video.project_id, actor, video=video.pk)


def _announce(simulation: Simulation, actor: User) -> None:
    record_event(
        "simulation.changed", simulation.run.project_id, actor, run=simulation.run_id, name=simulation.name
    )
