"""Who labels which frame, and a frame's way from the annotator to the reviewer and back."""

from django.db import transaction
from django.utils import timezone

from annotation.labels.store import lock_frame
from annotation.models import Comment, LabelledFrame, Video
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.models import User
from granreview.permissions import role_in

Status = LabelledFrame.Status

# For each action, the states that it applies to and the one that it leads to.
STEPS = {
    "submit": ((Status.OPEN, Status.RETURNED), Status.SUBMITTED),
    "accept": ((Status.OPEN, Status.SUBMITTED, Status.RETURNED), Status.ACCEPTED),
    "return": ((Status.SUBMITTED, Status.ACCEPTED), Status.RETURNED),
    "reopen": ((Status.SUBMITTED, Status.ACCEPTED), Status.OPEN),
}


@transaction.atomic
def assign(video: Video, actor: User, frames: list[int], assignee: User | None) -> None:
    if max(frames) >= video.frame_count:
        raise InputError(f"{video.name} ends at frame {video.frame_count - 1}.")
    if assignee and role_in(video.project, assignee) is None:
        raise InputError(f"{assignee.display_name} is not a member of this project.")
    LabelledFrame.objects.bulk_create(
        [
            LabelledFrame(video=video, frame=frame, assignee=assignee, updated_at=timezone.now())
            for frame in set(frames)
        ],
        update_conflicts=True,
        update_fields=["assignee", "updated_at"],
        unique_fields=["video", "frame"],
    )
    assignee_id = assignee.pk if assignee else None
    record_event("frame.status", video.project_id, actor, video=video.pk, frames=frames, assignee=assignee_id)


@transaction.atomic
def take_step(video: Video, frame: int, actor: User, action: str, revision: int | None = None) -> None:
    """`revision` is what the person was looking at, so that nobody accepts shapes that they have not seen."""
    labelled = lock_frame(video, frame)
    allowed, status = STEPS[action]
    if labelled.status == status:
        return
    if labelled.status not in allowed:
        raise Conflict(f"This frame is {labelled.status}, so there is nothing to {action}.")
    if revision not in (None, labelled.revision):
        raise Conflict("Someone has just changed this frame; look at it again.")
    if status in (Status.SUBMITTED, Status.ACCEPTED) and labelled.rival_count:
        raise Conflict("Some shapes still have two versions; choose between them first.")
    if status == Status.RETURNED and not labelled.comments.filter(resolved=False).exists():
        raise InputError("Pin a comment first, so that the annotator knows what to change.")
    if status == Status.SUBMITTED and labelled.assignee is None:
        labelled.assignee = actor  # So that it has someone to be returned to.
    labelled.status = status
    labelled.save()
    place = {"video": video.pk, "frame": frame, "frames": [frame]}
    record_event(
        "frame.status", video.project_id, actor, **place, status=status, assignee=labelled.assignee_id
    )


@transaction.atomic
def add_comment(video: Video, frame: int, actor: User, *, x_px: float, y_px: float, text: str) -> Comment:
    comment = lock_frame(video, frame).comments.create(author=actor, x_px=x_px, y_px=y_px, text=text)
    _announce(comment, actor)
    return comment


@transaction.atomic
def resolve_comment(comment: Comment, actor: User, resolved: bool) -> None:
    comment.resolved = resolved
    comment.save()
    _announce(comment, actor)


def _announce(comment: Comment, actor: User) -> None:
    video, frame = comment.labelled_frame.video, comment.labelled_frame.frame
    record_event("comment.changed", video.project_id, actor, video=video.pk, frame=frame, comment=comment.pk)
