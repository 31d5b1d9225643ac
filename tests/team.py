"""Throwaway PostgreSQL and Redis servers. `python -m tests.team COMMAND...` runs a command against them."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from granreview.errors import InputError
from granreview.server.web import free_port
from tests.live import wait_for

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def postgres_programs():
    """The folder of initdb and postgres, which Debian keeps off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    return found and Path(found).parent


def available():
    return bool(postgres_programs() and shutil.which("redis-server"))


def spare_port():
    """Below the range that the system hands out, where any connection could take it meanwhile."""
    while True:
        with suppress(InputError):
            return free_port("127.0.0.1", 20_000 + secrets.randbelow(12_000))


class TeamServers:
    def __enter__(self):
        self._sites = 0
        self.folder = Path(tempfile.mkdtemp(prefix="granreview-team-"))
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
        if owner:
            shutil.chown(self.folder, "postgres")
        initdb = ["-D", "db", "-U", "granreview", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(
            [postgres_programs() / "initdb", *initdb], check=True, cwd=self.folder, **owner, **QUIET
        )
        log = self.folder / "postgres.log"
        if not any(self._start_postgres(log, owner) for _ in range(3)):
            raise AssertionError(f"PostgreSQL did not start:\n{log.read_text()}")
        self.redis_port = spare_port()
        self.start_redis()
        return self

    def __exit__(self, *_):
        for server in (self.redis, self.postgres):
            server.send_signal(2)
            server.wait(60)
        shutil.rmtree(self.folder)

    def _start_postgres(self, log, owner):
        """Whether it came up. Another program may take its port first."""
        self.database_port = spare_port()
        options = ["-D", "db", "-F", "-h", "127.0.0.1", "-p", str(self.database_port), "-k", self.folder]
        with log.open("ab") as file:
            command = [postgres_programs() / "postgres", *options]
            self.postgres = subprocess.Popen(command, cwd=self.folder, stdout=file, stderr=file, **owner)
        wait_for(lambda: self.postgres.poll() is not None or self._client("pg_isready") == 0, "PostgreSQL")
        return self.postgres.poll() is None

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
