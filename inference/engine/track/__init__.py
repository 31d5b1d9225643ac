"""Following each grain from frame to frame by registering it against its own template."""
