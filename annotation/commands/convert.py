from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.spinner import spinner
lazy from annotation.formats.converting import convert


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a label file, a folder or a zip")
    parser.add_argument("--to", required=True, choices=["labelme", "coco", "ytvis", "mot"])
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--encoding", metavar="NAME", help="of label files that are not UTF-8, such as gbk")


def run(arguments: Namespace) -> None:
    with spinner("Converting"):
        notes = convert(arguments.source, arguments.to, arguments.out, arguments.encoding)
    print(*notes, sep="\n")
