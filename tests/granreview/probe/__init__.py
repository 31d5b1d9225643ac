"""An app whose job does what a test tells it to, for trying the job machinery on a real server."""
