"""Throwaway PostgreSQL and Redis servers. `python -m tests.team COMMAND...` runs a command against them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from granreview.server.web import free_port
from tests.live import wait_for

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def postgres_programs():
    """The folder of initdb and postgres, which Debian keeps off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    return found and Path(found).parent


def available():
    return bool(postgres_programs() and shutil.which("redis-server"))


class TeamServers:
    def __enter__(self):
        self._sites = 0
        self.folder = Path(tempfile.mkdtemp(prefix="granreview-team-"))
        self.database_port, self.redis_port = free_port("127.0.0.1", 0), free_port("127.0.0.1", 0)
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
        if owner:
            shutil.chown(self.folder, "postgres")
        options = {"cwd": self.folder, **owner, **QUIET}
        initdb = ["-D", "db", "-U", "granreview", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([postgres_programs() / "initdb", *initdb], check=True, **options)
        postgres = ["-D", "db", "-F", "-h", "127.0.0.1", "-p", str(self.database_port), "-k", self.folder]
        self.postgres = subprocess.Popen([postgres_programs() / "postgres", *postgres], **options)
        self.start_redis()
        wait_for(lambda: self._client("pg_isready") == 0, "PostgreSQL")
        return self

    def __exit__(self, *_):
        for server in (self.redis, self.postgres):
            server.send_signal(2)
            server.wait(60)
        shutil.rmtree(self.folder)

    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", "", "--databases", "64"]
        self.redis = subprocess.Popen(["redis-server", *options], cwd=self.folder, **QUIET)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.redis_port)) == 0

        wait_for(listening, "Redis")

    def stop_redis(self):
        self.redis.kill()
        self.redis.wait()

    def new_env(self, name, kept_in=None):
        """The environment of a server with an empty database of this name, optionally in a folder."""
        if kept_in:
            kept_in.mkdir()
            shutil.chown(kept_in, self.folder.stat().st_uid)
            assert (
                self._client("psql", "postgres", "-c", f"CREATE TABLESPACE {name} LOCATION '{kept_in}'") == 0
            )
        assert self._client("createdb", name, *["--tablespace", name] * bool(kept_in)) == 0
        self._sites += 1
        return {
            "DATABASE_URL": f"postgres://granreview@127.0.0.1:{self.database_port}/{name}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/{self._sites}",
        }

    def drop(self, name):
        assert self._client("dropdb", "--force", name) == 0

    def _client(self, program, *arguments):
        address = ["-h", "127.0.0.1", "-p", str(self.database_port), "-U", "granreview"]
        return subprocess.call([postgres_programs() / program, *address, *arguments], **QUIET)


if __name__ == "__main__":
    with TeamServers() as servers:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | servers.new_env("granreview")))
