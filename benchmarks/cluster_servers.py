"""Real servers on loopback that can be killed, paused, restarted and failed over."""

import asyncio
import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import pymongo
import redis
from filelock import FileLock
from platformdirs import user_cache_path

from crawler.servers.programs import program_folder

PASSWORD = secrets.token_hex(8) + "@/"  # a URL has to escape these
ESCAPED_PASSWORD = PASSWORD.replace("@", "%40").replace("/", "%2F")


def installed(package: str, program: str) -> Path:
    """A program of a conda-forge package, kept in the user's cache."""
    import rattler

    cache = user_cache_path("topichound", ensure_exists=True) / "other-servers"
    prefix = cache / package.replace(" ", "-").replace("*", "x")

    async def install() -> None:
        channel = os.environ.get("TOPICHOUND_CONDA_CHANNEL") or "conda-forge"
        gateway = rattler.Gateway(cache_dir=cache / "index")
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], [package], gateway=gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    with FileLock(f"{cache}.lock"):
        if not (prefix / "installed").exists():
            asyncio.run(install())
            (prefix / "installed").touch()
    return prefix / "bin" / program


def free_port() -> int:
    """Below the range of outgoing connections, one of which could take it while its server is down."""
    while True:
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port := 10_000 + secrets.randbelow(22_000)))
            return port


def until(condition: Callable[[], Any], seconds: float = 120) -> Any:
    """Wait for a true result, through the errors of servers that are not up yet."""
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(OSError, redis.RedisError, pymongo.errors.PyMongoError):
            if result := condition():
                return result
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.05)


class Server:
    def __init__(self, folder: Path, port: int, command: Sequence[object]) -> None:
        self.folder, self.port, self._command = folder, port, [str(word) for word in command]
        self.start()

    def start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.folder.with_suffix(".log").open("ab") as log:
            self.process = subprocess.Popen(self._command, cwd=self.folder, stdout=log, stderr=log)

    def wait(self) -> Self:
        until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def wipe(self) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def pause(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)


class Rig(contextlib.ExitStack):
    """Starts servers in `folder`, and kills them at the end of the `with` block."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.certificate = folder / "certificate.pem"  # with its key; it is its own authority

    def redis(self, *options: object, program: Path | None = None, tls: bool = False) -> Server:
        port = free_port()
        command = [program or program_folder() / "redis-server", *self._redis_listen(port, tls), "--save", "", *options]
        return self._start(port, command).wait()

    def mongo(self, *options: object, folder: Path | None = None) -> Server:
        port = free_port()
        small = ["--wiredTigerCacheSizeGB", 1, "--setParameter", "diagnosticDataCollectionEnabled=false", "--quiet"]
        command = [program_folder() / "mongod", "--dbpath", ".", "--port", port, "--nounixsocket", *small, *options]
        return self._start(port, command, folder)

    def sentinels(self, program: Path | None = None) -> tuple[str, Server, Server]:
        """The URL of a primary and a replica behind three Sentinels, all with passwords and TLS."""
        secured = ["--requirepass", PASSWORD, "--masterauth", PASSWORD, "--repl-diskless-sync-delay", 0]
        primary = self.redis(*secured, program=program, tls=True)
        replica = self.redis(*secured, "--replicaof", "127.0.0.1", primary.port, program=program, tls=True)
        until(lambda: self.secure_redis(replica).info("replication")["master_link_status"] == "up")
        watchers = []
        for port in (free_port() for _ in range(3)):
            settings = self.folder / f"sentinel-{port}.conf"
            settings.write_text(
                f"requirepass {PASSWORD}\nsentinel monitor crawl 127.0.0.1 {primary.port} 2\n"
                f"sentinel auth-pass crawl {PASSWORD}\nsentinel down-after-milliseconds crawl 2000\n"
                "sentinel failover-timeout crawl 4000\n"
            )
            command = [program or program_folder() / "redis-server", settings, "--sentinel"]
            watchers.append(self._start(port, [*command, *self._redis_listen(port, tls=True)]))
        for client in map(self.secure_redis, watchers):
            until(lambda: client.sentinel_master("crawl")["num-other-sentinels"] == 2)  # noqa: B023
            until(lambda: client.sentinel_slaves("crawl"))  # noqa: B023
        hosts = ",".join(f"127.0.0.1:{watcher.port}" for watcher in watchers)
        query = f"sentinel_password={ESCAPED_PASSWORD}&ssl_ca_certs={self.certificate}"
        return f"rediss+sentinel://:{ESCAPED_PASSWORD}@{hosts}/crawl/0?{query}", primary, replica

    def secure_redis(self, server: Server) -> "redis.Redis":
        return redis.Redis("127.0.0.1", server.port, password=PASSWORD, ssl=True, ssl_ca_certs=str(self.certificate))

    def replica_set(self) -> tuple[str, list[Server]]:
        """The URL and the members of a replica set of three, with a password and TLS."""
        key = self.folder / "members.key"
        key.touch(0o600)
        key.write_text(secrets.token_hex(16))
        pem = self._certified()
        tls = ["--tlsMode", "requireTLS", "--tlsCertificateKeyFile", pem, "--tlsCAFile", pem]
        options = ["--replSet", "crawl", "--keyFile", key, *tls, "--tlsAllowConnectionsWithoutCertificates"]
        members = [self.mongo(*options) for _ in range(3)]
        hosts = [f"127.0.0.1:{member.wait().port}" for member in members]
        with pymongo.MongoClient[Any](hosts[0], directConnection=True, tls=True, tlsCAFile=str(pem)) as first:
            listed = [{"_id": number, "host": host} for number, host in enumerate(hosts)]
            quick = {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 500}
            first.admin.command("replSetInitiate", {"_id": "crawl", "members": listed, "settings": quick})
        query = f"replicaSet=crawl&tls=true&tlsCAFile={pem}"
        with pymongo.MongoClient[Any](f"mongodb://{','.join(hosts)}/?{query}") as client:
            until(lambda: client.admin.command("createUser", "crawler", pwd=PASSWORD, roles=["readWriteAnyDatabase"]))
        return f"mongodb://crawler:{ESCAPED_PASSWORD}@{','.join(hosts)}/?{query}", members

    def _start(self, port: int, command: Sequence[object], folder: Path | None = None) -> Server:
        server = Server(folder or self.folder / str(port), port, command)
        self.callback(server.kill)
        return server

    def _redis_listen(self, port: int, tls: bool) -> list[object]:
        if not tls:
            return ["--bind", "127.0.0.1", "--port", port]
        pem = self._certified()
        files = ["--tls-cert-file", pem, "--tls-key-file", pem, "--tls-ca-cert-file", pem]
        modes = ["--tls-auth-clients", "no", "--tls-replication", "yes"]
        return ["--bind", "127.0.0.1", "--port", 0, "--tls-port", port, *files, *modes]

    def _certified(self) -> Path:
        if not self.certificate.exists():
            key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"]
            names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
            command = [str(program_folder() / "openssl"), "req", "-x509", *key, *names]
            self.certificate.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
        return self.certificate


def environment(redis_url: str, mongo_url: str) -> dict[str, str]:
    return {**os.environ, "TOPICHOUND_REDIS_URL": redis_url, "TOPICHOUND_MONGO_URL": mongo_url, "no_proxy": "*"}


def command(*words: object) -> list[str]:
    return [sys.executable, "-m", "crawler", *map(str, words)]
