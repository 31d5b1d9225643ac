from django.apps import AppConfig


class AssistConfig(AppConfig):
    name = "inference.assist"

    def ready(self) -> None:
        from granreview.jobs import Queue, register_job
        from granreview.server.residents import register_resident

        register_resident("assist", "inference.assist.resident.main")
        # Someone is waiting for each of these, so none may queue behind an analysis.
        register_job("propose", Queue.SHORT, "inference.assist.propose.propose")
        register_job("carry", Queue.SHORT, "inference.assist.carry.carry")
        register_job("suggest", Queue.SHORT, "inference.assist.suggest.suggest")
        register_job("plan_axes", Queue.SHORT, "inference.assist.axes.planning.plan")
