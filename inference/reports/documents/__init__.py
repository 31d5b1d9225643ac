"""The files of a report. Only jobs import these, since matplotlib is slow to load."""
