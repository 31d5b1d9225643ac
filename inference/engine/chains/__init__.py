"""Reviewing a result: editing its tracks without touching it, and finding where it may be wrong.

The stored result's tracks are *tracklets*. A *chain* is a track as reviewers left it: a list of segments
of tracklets. Points are complex numbers, x + iy in pixels with y down.
"""
