"""Outlines without a trained model, from SAM 2.1: one grain from clicks, or all of them."""

from inference.engine.segment.sam_click import Prompt, outline_from
from inference.engine.segment.sam_model import load_sam
from inference.engine.segment.sam_propose import estimate_grain_px, propose_all

__all__ = ["Prompt", "estimate_grain_px", "load_sam", "outline_from", "propose_all"]
