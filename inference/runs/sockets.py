"""Streams a run's tracks while it is being analysed."""

from asgiref.sync import sync_to_async
from channels.db import database_sync_to_async

from granreview.feeds import News
from granreview.models import Project
from granreview.sockets import NO_ACCESS, ProjectFollower, Refused
from inference.runs.models import Run
from inference.runs.windows import read_window

FRAMES_AT_ONCE = 60


class TrackSocket(ProjectFollower):
    """Consecutive windows from the frame given as `start`, then `{"finished": true or false}`."""

    cursor_name = "start"
    _said_last_word = False

    def project(self) -> Project | None:
        run = self._run()
        return run.project if run else None

    async def catch_up(self, news: News) -> None:
        run = await database_sync_to_async(self._run)()
        if run is None:
            raise Refused(NO_ACCESS)
        if self._said_last_word:
            return
        if run.finished or not (run.job and run.job.is_active):
            self._said_last_word = True
            await self.send_json({"finished": run.finished})
        elif run.frames_ready > self.cursor:
            # A live run is read without the database, so it need not wait in the sockets' one thread.
            read = sync_to_async(read_window, thread_sensitive=False)
            window, stop = await read(run, self.cursor, self.cursor + FRAMES_AT_ONCE)
            if stop > self.cursor:
                await self.send(bytes_data=window)
                self.cursor = stop
                self.alarm.set()

    def _run(self) -> Run | None:
        run_id = self.scope["url_route"]["kwargs"]["run_id"]
        return Run.objects.select_related("project", "job").filter(pk=run_id).first()
