"""Calibration, results, validation and the documents that a supervisor hands on."""
