"""Listening for requests."""

import logging
import signal
import socket

import uvicorn

from crawler.errors import TopichoundError, UsageError
from crawler.servers.connections import connected
from crawler.web.app import create_app
from crawler.web.guard import is_loopback
from crawler.web.orders import Permissions
from crawler.web.service import Service

logger = logging.getLogger(__name__)

SHORTEST_TOKEN = 16


def serve(host: str, port: int, token: str | None, permissions: Permissions, workers: int) -> None:
    """Answer requests until interrupted. Port 0 takes any free one."""
    _check(host, port, token, permissions)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listener(host, port) as listener, connected(must_answer=False) as servers:
        service = Service(servers, permissions, workers)
        config = uvicorn.Config(
            create_app(service, token), log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=3
        )
        shown = "localhost" if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
        logger.info("Topichound is at http://%s:%d/ (Ctrl-C stops it)", shown, listener.getsockname()[1])
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            if running := service.work.names:
                logger.info("Stopping %s. Resume goes on from here.", ", ".join(running))
        finally:
            service.close()


def _check(host: str, port: int, token: str | None, permissions: Permissions) -> None:
    if not 0 <= port <= 65535:
        raise UsageError(f"--port: expected a number from 0 to 65535, not {port}")
    if not token and not is_loopback(host):
        raise UsageError(f"others could reach '{host}', so set TOPICHOUND_TOKEN first, say to $(openssl rand -hex 16)")
    if token and (len(token) < SHORTEST_TOKEN or not token.isascii() or not token.isprintable()):
        raise UsageError(f"TOPICHOUND_TOKEN must have at least {SHORTEST_TOKEN} characters, all printable ASCII")
    if permissions.folder and not permissions.folder.is_dir():
        raise UsageError(f"--allow-files: there is no folder {permissions.folder}")


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0].lower()
        raise TopichoundError(f"cannot listen on {host}:{port}: {reason}; choose another --port or --host") from None
