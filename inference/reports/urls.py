from django.urls import path

from inference.reports.api import calibration, reports, results

urlpatterns = [
    path("videos/<int:video_id>/calibration/", calibration.CalibrationView.as_view()),
    path("videos/<int:video_id>/calibration/preview/", calibration.preview),
    path("videos/<int:video_id>/calibration/lens/", calibration.lens),
    path("videos/<int:video_id>/calibration/file/", calibration.download),
    path("videos/<int:video_id>/turntable/", results.TurntableView.as_view()),
    path("runs/<int:run_id>/standing/", results.standing),
    path("runs/<int:run_id>/results/", results.results),
    path("runs/<int:run_id>/validation/", results.validation),
    path("runs/<int:run_id>/simulations/", results.SimulationsView.as_view()),
    path("simulations/<int:simulation_id>/", results.SimulationView.as_view()),
    path("simulations/<int:simulation_id>/comparison/", results.dem_comparison),
    path("projects/<int:project_id>/progress/", results.progress),
    path("projects/<int:project_id>/comparison/", results.comparison),
    path("projects/<int:project_id>/reports/", reports.ReportsView.as_view()),
    path("reports/<int:report_id>/", reports.delete),
    path("reports/<int:report_id>/file/", reports.download),
]
