"""Score a result, or another tool's predictions, against truth."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from granreview.spinner import spinner
lazy from inference.engine.evaluate import evaluate


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    kinds = "LabelMe, COCO, YouTube-VIS or MOT files, or a folder that analyze wrote"
    add("--truth", type=Path, required=True, metavar="PATH", help=f"{kinds}, or a simulation's truth.csv")
    add("--result", type=Path, required=True, metavar="PATH", help=kinds)
    add("--encoding", metavar="NAME", help="of label files that are not UTF-8, such as gbk")


def run(arguments: Namespace) -> None:
    with spinner("Scoring"):
        report = evaluate(arguments.truth, arguments.result, arguments.encoding)
    worst = [{key: value for key, value in asdict(one).items() if key != "drawing"} for one in report.worst]
    print(json.dumps(asdict(report.scores) | {"worst_frames": worst, "notes": report.notes}, indent=2))
