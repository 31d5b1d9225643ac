"""The site, and what every app stands on: settings, accounts, projects and roles, jobs and events."""

__version__ = "0.1.0"
