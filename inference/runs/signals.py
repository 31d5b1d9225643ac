"""Each is sent with `run`, inside the transaction that makes the change."""

from django.dispatch import Signal

run_finished = Signal()  # Its files are in `run.folder`.
run_deleting = Signal()  # A receiver may refuse by raising `Conflict`.
