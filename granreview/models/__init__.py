from granreview.models.accounts import ApiToken, User
from granreview.models.binnable import Binnable
from granreview.models.events import Event, SiteEvent
from granreview.models.jobs import Job, Worker
from granreview.models.projects import Membership, Project, Role

__all__ = [
    "ApiToken",
    "Binnable",
    "Event",
    "Job",
    "Membership",
    "Project",
    "Role",
    "SiteEvent",
    "User",
    "Worker",
]
