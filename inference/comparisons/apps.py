from django.apps import AppConfig


class ComparisonsConfig(AppConfig):
    name = "inference.comparisons"

    def ready(self) -> None:
        from granreview.jobs import Queue, register_job

        register_job("compare", Queue.COMPUTE, "inference.comparisons.jobs.compare")
