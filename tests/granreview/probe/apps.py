from django.apps import AppConfig


class ProbeConfig(AppConfig):
    name = "tests.granreview.probe"

    def ready(self):
        from granreview.jobs import Queue, register_job

        for queue in Queue:
            register_job(f"probe-{queue}", queue, "tests.granreview.probe.jobs.wait_at_gate")
