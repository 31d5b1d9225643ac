from django.urls import include, path

from inference.review.api import acting, reading

of_a_run = [
    path("", reading.overview),
    path("suspects/", reading.suspects),
    path("log/", reading.log),
    path("tracks/<int:track_id>/", reading.curves),
    path("strip.jpg", reading.strip),
    path("sample/", reading.sample),
    path("scan/", acting.scan),
    path("edits/", acting.edit),
    path("preview/", acting.preview),
    path("follow/", acting.follow),
    path("undo/", acting.undo),
    path("redo/", acting.undo, {"redo": True}),
    path("dismissals/", acting.dismiss),
    path("verdicts/", acting.judge),
    path("bulk-approval/", acting.approve_clean),
    path("sign-off/", acting.SignOffView.as_view()),
    path("training-labels/", acting.training_labels),
    path("notes/", acting.NotesView.as_view()),
]

urlpatterns = [
    path("runs/<int:run_id>/review/", include(of_a_run)),
    path("projects/<int:project_id>/reviews/", reading.tallies),
    path("review-notes/<int:note_id>/", acting.note),
]
