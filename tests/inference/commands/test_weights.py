"""Weights fetched on one computer serve another that has no internet."""

import os
import subprocess
import sys

import pytest

from granreview.cli import main
from tests.live import ROOT

LOAD = """
from inference.engine.published.backbone import pretrained_weights
from inference.engine.published.settings import Settings
from inference.engine.segment.sam_model import load_sam
assert load_sam().encoder_weights() and pretrained_weights(Settings(backbone="resnet18"))
pretrained_weights(Settings(backbone="resnet50"))
"""


def test_a_fetched_folder_needs_no_hub_and_names_what_it_lacks(tmp_path):
    main(["weights", str(tmp_path / "weights")])
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "empty")}
    env = os.environ | offline | {"GRANREVIEW_WEIGHTS": str(tmp_path / "weights")}
    done = subprocess.run([sys.executable, "-c", LOAD], env=env, cwd=ROOT, capture_output=True, text=True)
    assert '"granreview weights FOLDER resnet50"' in done.stderr.splitlines()[-1], done.stderr


def test_an_unknown_name_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="no weights called vit"):
        main(["weights", str(tmp_path), "vit"])
