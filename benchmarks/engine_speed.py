"""The default engine beside Mask R-CNN's forward pass and trackpy, on one clip, in one run.

python -m benchmarks.engine_speed CLIP MODEL

Each figure includes decoding but not Python's start,
and is the best of three.
"""

import resource
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import torch
import trackpy
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

from annotation.media import open_source
from inference.engine.analysis import analyse
from inference.engine.measure import MeasureSettings, write_measurements_csv
from inference.engine.model_file import read_info
from inference.engine.results import Result


def frames_per_s(work):
    """`work` returns how many frames it did."""
    rates = []
    for _ in range(3):
        began = time.perf_counter()
        rates.append(work() / (time.perf_counter() - began))
    return max(rates)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()

    def granreview():
        with TemporaryDirectory() as folder:
            result = Result(Path(folder))
            summary = analyse(open_source(arguments.clip), arguments.model, result.folder)
            write_measurements_csv(
                result.blocks(), result.grains(), MeasureSettings(), result.folder / "m.csv"
            )
        return summary.frame_count

    granreview()  # Every job has a process of its own, so memory is that of one analysis.
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    ours = frames_per_s(granreview)
    print(f"GranReview, to the CSV: {ours:.1f} frames/s, peak {peak_mb:.0f} MB")

    # Untrained weights. With torchvision's defaults it sees 1067 x 800 pixels and keeps 100 grains.
    network = MaskRCNN(
        resnet_fpn_backbone(backbone_name="resnet101", weights=None, norm_layer=torch.nn.BatchNorm2d), 2
    ).eval()

    def mask_rcnn():
        for frame in open_source(arguments.clip).frames(0, 2):
            with torch.inference_mode():
                network([torch.tensor(frame.rgb()).permute(2, 0, 1) / 255])
        return 2

    def locate_and_link():
        diameter_px = int(0.7 * read_info(arguments.model).grain_px) | 1
        frames = open_source(arguments.clip).frames(0, 15)
        found = [trackpy.locate(frame.gray(), diameter_px).assign(frame=frame.index) for frame in frames]
        trackpy.link(pd.concat(found), diameter_px / 2)
        return len(found)

    trackpy.quiet()
    for name, work in (("Mask R-CNN ResNet-101", mask_rcnn), ("trackpy", locate_and_link)):
        rate = frames_per_s(work)
        print(f"{name}: {rate:.2f} frames/s; GranReview is {ours / rate:.1f} times as fast")


if __name__ == "__main__":
    main()
