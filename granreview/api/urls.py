from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from granreview.api import bin, events, jobs, projects, session, status, users

urlpatterns = [
    path("session/", session.SessionView.as_view()),
    path("setup/", session.SetupView.as_view()),
    path("invitation/", session.InvitationView.as_view()),
    path("password/", session.PasswordView.as_view()),
    path("users/", users.UsersView.as_view()),
    path("users/<int:user_id>/", users.UserView.as_view()),
    path("users/<int:user_id>/link/", users.UserLinkView.as_view()),
    path("tokens/", users.TokensView.as_view()),
    path("tokens/<int:token_id>/", users.TokenView.as_view()),
    path("projects/", projects.ProjectsView.as_view()),
    path("projects/<int:project_id>/", projects.ProjectView.as_view()),
    path("projects/<int:project_id>/members/", projects.MembersView.as_view()),
    path("projects/<int:project_id>/members/<int:user_id>/", projects.MemberView.as_view()),
    path("projects/<int:project_id>/events/", events.events),
    path("projects/<int:project_id>/bin/", bin.contents),
    path("projects/<int:project_id>/bin/<slug:kind>/<int:item_id>/", bin.BinnedView.as_view()),
    path("projects/<int:project_id>/jobs/", jobs.jobs),
    path("bin/", projects.BinView.as_view()),
    path("bin/<int:project_id>/", projects.BinnedProjectView.as_view()),
    path("jobs/<int:job_id>/", jobs.job),
    path("jobs/<int:job_id>/cancel/", jobs.cancel),
    path("audit/", events.site_events),
    path("status/", status.status),
    path("status/unattended/", status.unattended),
    path("schema/", SpectacularJSONAPIView.as_view()),
]
