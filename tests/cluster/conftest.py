import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))

from cluster_servers import Rig


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def own_redis(rig, topichound, servers):
    """Start a Redis that the test may break, and point the command at it and at the shared MongoDB."""

    def start(*options, **settings):
        server = rig.redis(*options, **settings)
        server.url = f"redis://127.0.0.1:{server.port}"
        topichound.env |= {"TOPICHOUND_REDIS_URL": server.url, "TOPICHOUND_MONGO_URL": servers.mongo_url}
        return server

    return start


@pytest.fixture
def pages(mongo_client, name):
    return mongo_client["topichound"][f"crawl.{name}.pages"]
