"""Killed processes, full disks and backups, on a real server with real work in it."""
