"""Comments on a grain in a frame."""

from django.db import transaction
from django.db.models import QuerySet

from granreview.errors import InputError
from granreview.events import record_event
from granreview.models import User
from granreview.prepared import prepared
from inference.review.ledger import ledger_of
from inference.review.models import Note
from inference.review.table import Json
from inference.runs.models import Run


@prepared
def _notes(run_id: int) -> QuerySet[Note]:
    return Note.objects.filter(run=run_id).select_related("author")


def notes_of(run: Run) -> list[Json]:
    chains = ledger_of(run).chains
    return [
        {
            "id": note.pk,
            "track": next(
                (track for track, *_ in chains.owners(note.tracklet, note.frame, note.frame)), None
            ),
            "frame": note.frame,
            "text": note.text,
            "author": note.author.display_name,
            "created_at": note.created_at,
            "resolved": note.resolved,
        }
        for note in _notes(run.pk)
    ]


@transaction.atomic
def add_note(run: Run, actor: User, *, track: int, frame: int, text: str) -> None:
    chains = ledger_of(run).chains
    chains.get(track)
    if not len(rows := chains.rows(track, frame, frame)):
        raise InputError(f"Track {track} is not seen in frame {frame}; step to a frame in which it is.")
    Note.objects.create(run=run, author=actor, tracklet=int(rows["track_id"][0]), frame=frame, text=text)
    record_event("review.commented", run.project_id, actor, run=run.pk, video=run.video_id)


@transaction.atomic
def resolve_note(note: Note, actor: User, *, resolved: bool) -> None:
    note.resolved = resolved
    note.save()
    record_event("review.commented", note.run.project_id, actor, run=note.run_id, video=note.run.video_id)
