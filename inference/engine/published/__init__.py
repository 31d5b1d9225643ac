"""The two published methods: Mask R-CNN with Deep SORT, and MaskTrack R-CNN. See docs/methods.md.

"The rock paper" is "Rock Particle Motion Information Detection Based on Video Instance Segmentation".
"The granular paper" is "A Numerical Measurement Method for Dynamic Granular Materials
Based on Computer Vision".
"""
