"""Reviewing runs: the queue of suspects, edits, approval and sign-off."""
