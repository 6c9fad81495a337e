"""Installs the Redis and MongoDB programs from conda-forge into the user's cache, once."""

import logging
import os
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from crawler.errors import TopichoundError

logger = logging.getLogger(__name__)

MONGO_SERIES = "7.0"  # smaller than 8, and it runs on the Linux kernels that 8 crashes on
USE_YOUR_OWN = "To use servers of your own, set TOPICHOUND_REDIS_URL and TOPICHOUND_MONGO_URL."

_PACKAGES = [f"mongodb {MONGO_SERIES}.*", "redis-server 8.*"]


def program_folder() -> Path:
    """The folder that holds `redis-server` and `mongod`, installing them if need be."""
    cache = user_cache_path("topichound")
    prefix = cache / f"servers-mongodb-{MONGO_SERIES}"
    complete = prefix / "installed"
    if not complete.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "install.lock"):
            if not complete.exists():
                _install(prefix, cache / "downloads")
                complete.touch()
    return prefix / "bin"


def mongo_version() -> str:
    record = next((program_folder().parent / "conda-meta").glob("mongodb-[0-9]*.json"))
    return record.name.split("-")[1]


def _install(prefix: Path, downloads: Path) -> None:
    if sys.platform not in {"linux", "darwin"}:
        raise TopichoundError(f"local servers run on Linux, macOS and WSL only. {USE_YOUR_OWN}")
    import asyncio
    import shutil
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    channel = os.environ.get("TOPICHOUND_CONDA_CHANNEL") or "conda-forge"
    logger.info("Installing Redis and MongoDB into %s (only this once)", prefix)

    async def install() -> None:
        gateway = rattler.Gateway(cache_dir=downloads / "index", show_progress=True)
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], _PACKAGES, gateway=gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)

    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted install left
    try:
        with ThreadPoolExecutor(1) as thread:  # the caller may be running an event loop of its own
            thread.submit(asyncio.run, install()).result()
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())[:300]
        raise TopichoundError(
            f"cannot install Redis and MongoDB from {channel} ({cause}). Check the network, or set "
            f"TOPICHOUND_CONDA_CHANNEL to a mirror or SSL_CERT_FILE to your authority. {USE_YOUR_OWN}"
        ) from error
    shutil.rmtree(downloads, ignore_errors=True)
