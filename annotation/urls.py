from django.urls import path

from annotation.datasets import views as datasets
from annotation.exports import views as exports
from annotation.imports import views as imports
from annotation.labels import views as labels
from annotation.uploads import views as uploads
from annotation.videos import views as videos
from annotation.videos.server_folder_views import ServerFolder
from annotation.work import views as work

PROJECT = "projects/<int:project_id>/"
VIDEO = "videos/<int:video_id>/"
FRAME = f"{VIDEO}frames/<int:frame>/"

urlpatterns = [
    path(f"{PROJECT}uploads/", uploads.Uploads.as_view()),
    path("uploads/<int:upload_id>/", uploads.OneUpload.as_view()),
    path("uploads/<int:upload_id>/files/<int:index>/", uploads.chunk),
    path(f"{PROJECT}videos/", videos.Videos.as_view()),
    path(f"{PROJECT}server-folder/", ServerFolder.as_view()),
    path(VIDEO, videos.OneVideo.as_view()),
    path(f"{VIDEO}proxy.mp4", videos.proxy),
    path(f"{VIDEO}thumbnail.jpg", videos.thumbnail),
    path(f"{VIDEO}filmstrip.jpg", videos.filmstrip),
    path(f"{VIDEO}times/", videos.times),
    path(f"{FRAME}still.jpg", videos.still),
    path(f"{VIDEO}labelled-frames/", labels.labelled_frames),
    path(f"{VIDEO}group-ids/", labels.group_ids),
    path(f"{FRAME}labels/", labels.labels),
    path(f"{FRAME}edits/", labels.edit),
    path(f"{FRAME}history/", labels.history),
    path(f"{FRAME}restore/", labels.restore),
    path(f"{PROJECT}classes/", labels.Classes.as_view()),
    path("classes/<int:class_id>/", labels.OneClass.as_view()),
    path(f"{VIDEO}assignments/", work.assignments),
    path(f"{PROJECT}queue/", work.queue),
    path(f"{FRAME}status/", work.status),
    path(f"{FRAME}comments/", work.Comments.as_view()),
    path("comments/<int:comment_id>/", work.comment),
    path(f"{PROJECT}datasets/", datasets.Datasets.as_view()),
    path("datasets/<int:dataset_id>/", datasets.OneDataset.as_view()),
    path(f"{PROJECT}label-policy/", datasets.Policy.as_view()),
    path(f"{PROJECT}imports/", imports.imports),
    path("imports/<int:import_id>/", imports.one_import),
    path("imports/<int:import_id>/apply/", imports.apply),
    path(f"{PROJECT}exports/", exports.exports),
    path("exports/<int:export_id>/labels.zip", exports.download),
]
