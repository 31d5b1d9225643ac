from granreview.models.accounts import ApiToken, User
from granreview.models.events import Event
from granreview.models.jobs import Job, Worker
from granreview.models.projects import Membership, Project, Role

__all__ = ["ApiToken", "Event", "Job", "Membership", "Project", "Role", "User", "Worker"]
