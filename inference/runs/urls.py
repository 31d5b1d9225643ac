from django.urls import path

from inference.runs.api import models, results, runs

urlpatterns = [
    path("demo/", runs.demo),
    path("projects/<int:project_id>/models/", models.ModelsView.as_view()),
    path("projects/<int:project_id>/models/upload/", models.upload),
    path("models/<int:model_id>/", models.ModelView.as_view()),
    path("models/<int:model_id>/resume/", models.resume),
    path("models/<int:model_id>/model.safetensors", models.download),
    path("projects/<int:project_id>/runs/", runs.RunsView.as_view()),
    path("videos/<int:video_id>/runs/", runs.analyse),
    path("runs/<int:run_id>/", runs.RunView.as_view()),
    path("runs/<int:run_id>/window/", results.window),
    path("runs/<int:run_id>/tracks/<int:track_id>/", results.curves),
    path("runs/<int:run_id>/measurements.csv", results.measurements),
]
