"""Sending a reviewed frame back as labels."""

import numpy as np
from django.db import transaction

from annotation.formats import IGNORE, Shape
from annotation.labels import store
from granreview.errors import Conflict, InputError
from granreview.models import User
from inference.engine.chains.chain import pairs, turned
from inference.review.ledger import ledger_of
from inference.review.table import Json
from inference.runs.models import Run


@transaction.atomic
def send_frame(run: Run, actor: User, *, frame: int) -> Json:
    """Other chains become areas to ignore, since they would otherwise be learnt as background."""
    ledger = ledger_of(run)
    verdicts = ledger.current_verdicts(run.video.calibration_revision)
    poses = ledger.tracks.window(frame, frame + 1)[0]
    shapes = []
    for row in poses.to_pylist():
        chain, verdict = ledger.chains.live[row["track_id"]], verdicts.get(row["track_id"])
        sure = verdict and verdict.state == "approved" and row.get("origin") != "bridged"
        centre, own = complex(row["x_px"], row["y_px"]), row.get("outline_px")
        outline = turned(chain.outline, row["angle_deg"]) if own is None else np.array(own).view(complex)
        shapes.append(
            Shape(chain.label if sure else IGNORE, "polygon", pairs(centre + outline).round(2).tolist())
        )
    ignored = sum(shape.label == IGNORE for shape in shapes)
    if ignored == len(shapes):
        raise InputError(f"No approved chain is seen in frame {frame}; approve some first.")
    labelled = store.lock_frame(run.video, frame)
    if labelled.outline_count:
        raise Conflict(f"Frame {frame} has labels already; choose another, or delete them first.")
    detail = f"Run {run.pk}, reviewed at revision {ledger.revision}"
    records = {store.new_id(): store.record_of(shape, "model", detail) for shape in shapes}
    store.write(labelled, actor, dict(records), f"Added from the review of run {run.pk}")
    return {"labelled": len(shapes) - ignored, "ignored": ignored}
