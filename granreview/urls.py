from django.urls import include, path, re_path

from granreview import frontend
from granreview.api import errors

urlpatterns = [
    path("api/", include("granreview.api.urls")),
    path("api/", include("annotation.urls")),
    path("api/", include("inference.runs.urls")),
    path("api/", include("inference.assist.urls")),
    path("api/", include("inference.review.urls")),
    path("api/", include("inference.reports.urls")),
    path("api/", include("inference.comparisons.urls")),
    path("static/<path:name>", frontend.asset),
    re_path(r"^(?!api/|ws/|static/)", frontend.page),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
