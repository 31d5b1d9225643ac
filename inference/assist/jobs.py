"""What the assisting jobs were started on, which may have been deleted since."""

from annotation.models import Video
from granreview.errors import InputError
from granreview.jobs import JobContext
from inference.runs.models import TrainedModel


def video_of(context: JobContext) -> Video:
    if video := context.job.project.videos.filter(pk=context.params["video"]).first():
        return video
    raise InputError("The video has been deleted.")


def model_of(context: JobContext) -> TrainedModel:
    if model := context.job.project.trained_models.filter(pk=context.params["model"]).first():
        return model
    raise InputError("The model has been deleted.")
