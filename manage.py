#!/usr/bin/env python
"""The same program as the `granreview` command."""

from granreview.cli import main

if __name__ == "__main__":
    main()
