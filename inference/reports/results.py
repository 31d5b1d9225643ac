"""What the results page shows of a run, and its comparison with a simulation."""

from pydantic import BaseModel

from granreview.errors import InputError
from inference.engine.measure.bed.records import Bed
from inference.engine.measure.bed.summary import summarise_bed
from inference.engine.measure.dem_compare import DemMapping, measure_simulation, read_trajectories
from inference.reports.charts import Chart, bed_charts, mean_charts, side_by_side
from inference.reports.models import Simulation
from inference.reports.subject import Provenance, Subject
from inference.reports.wording import Facts, TextTable, bed_facts

_NOT_COMPARABLE = ("Area fraction", "Uncertainty")


class RunResults(BaseModel):
    provenance: Provenance
    headline: Facts
    bed: Bed
    charts: list[Chart]


class DemComparison(BaseModel):
    name: str
    draft: bool
    filter_caption: str
    table: TextTable
    charts: list[Chart]
    warnings: list[str]


def measure_run(subject: Subject) -> RunResults:
    bed = summarise_bed(subject.measurer(), subject.survey)
    charts = mean_charts(bed) + bed_charts(bed)
    return RunResults(provenance=subject.provenance, headline=bed_facts(bed), bed=bed, charts=charts)


def compare_with(results: RunResults, simulation: Simulation) -> DemComparison:
    provenance, mapping = results.provenance, DemMapping(**simulation.mapping or {})
    if provenance.filter is None or provenance.length_unit != "mm":
        raise InputError("To compare with a simulation, the video needs a scale and a capture rate.")
    rows = read_trajectories(simulation.path, simulation.name, mapping)
    bed, warnings = measure_simulation(rows, results.bed, provenance.filter)
    skipped = _NOT_COMPARABLE if mapping.size else (*_NOT_COMPARABLE, "D10")
    simulated = bed_facts(bed)
    table = [
        [name, text, simulated[name]]
        for name, text in results.headline.items()
        if not name.startswith(skipped)
    ]
    return DemComparison(
        name=simulation.name,
        draft=provenance.draft,
        filter_caption=provenance.filter_caption,
        table=TextTable(headings=["Measure", "Experiment", "DEM"], rows=table),
        charts=side_by_side(results.bed, bed),
        warnings=warnings,
    )
