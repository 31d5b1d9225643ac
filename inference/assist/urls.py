from django.urls import path

from annotation.urls import FRAME, VIDEO
from inference.assist import views
from inference.assist.axes import views as axes

urlpatterns = [
    path("assist/status/", views.status),
    path(f"{FRAME}assist/prepare/", views.prepare),
    path(f"{FRAME}assist/outline/", views.outline),
    path(f"{FRAME}assist/propose/", views.propose),
    path(f"{FRAME}assist/carry/", views.carry),
    path(f"{VIDEO}assist/suggest/", views.suggest),
    path(f"{VIDEO}axis-sessions/", axes.Sessions.as_view()),
    path("axis-sessions/<int:session_id>/", axes.OneSession.as_view()),
    path("axis-sessions/<int:session_id>/steps/<int:index>/", axes.step),
    path("runs/<int:run_id>/axes/", axes.run_axes),
]
