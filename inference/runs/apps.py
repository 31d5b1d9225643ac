from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "inference.runs"

    def ready(self) -> None:
        from granreview.jobs import Queue, register_job
        from inference.runs import actions  # noqa: F401 (connects the handlers that tidy up after a delete)

        register_job("train", Queue.COMPUTE, "inference.runs.jobs.train_model")
        register_job("analyse", Queue.COMPUTE, "inference.runs.jobs.analyse_video")
        register_job("demo", Queue.INGEST, "inference.runs.demo.fill_demo_project")
        register_job("compile", Queue.SHORT, "inference.runs.demo.compile_measuring")
