from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.uploads.actions import discard_upload_of
        from granreview.jobs import Queue, register_job

        register_job("ingest", Queue.INGEST, "annotation.videos.ingest.ingest", on_abort=discard_upload_of)
        register_job("preview_import", Queue.SHORT, "annotation.imports.actions.preview_job")
        register_job("apply_import", Queue.SHORT, "annotation.imports.actions.apply_job")
        register_job("export", Queue.SHORT, "annotation.exports.actions.export_job")
