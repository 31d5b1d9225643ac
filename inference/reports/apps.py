from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "inference.reports"

    def ready(self) -> None:
        from django.utils.module_loading import import_string

        from granreview.jobs import Queue, register_job
        from inference.reports.issuing import discard_unfinished
        from inference.runs.tracks import provide_settings

        # Imported on first use, so that jobs which measure nothing start faster.
        provide_settings(lambda run: import_string("inference.reports.calibrating.run_settings")(run))
        register_job("rig", Queue.INGEST, "inference.reports.calibrating.follow_rig_job")
        register_job("lens", Queue.SHORT, "inference.reports.calibrating.fit_lens_job")
        register_job("measure", Queue.SHORT, "inference.reports.computing.compute_job")
        register_job(
            "report", Queue.SHORT, "inference.reports.documents.build.report_job", on_abort=discard_unfinished
        )
