from django.urls import path

from inference.comparisons import views

urlpatterns = [
    path("projects/<int:project_id>/comparisons/", views.ComparisonsView.as_view()),
    path("comparisons/<int:comparison_id>/", views.ComparisonView.as_view()),
]
