from annotation.models.datasets import Covered, Dataset, DatasetFrame, LabelPolicy
from annotation.models.labels import Change, Comment, LabelClass, LabelledFrame, StoredShape
from annotation.models.transfers import Export, Import, Upload, UploadedFile
from annotation.models.videos import Video

__all__ = [
    "Change",
    "Comment",
    "Covered",
    "Dataset",
    "DatasetFrame",
    "Export",
    "Import",
    "LabelClass",
    "LabelPolicy",
    "LabelledFrame",
    "StoredShape",
    "Upload",
    "UploadedFile",
    "Video",
]
