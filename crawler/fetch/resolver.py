"""Name resolution that yields no private address."""

import socket
from collections.abc import Callable

from aiohttp import ThreadedResolver
from aiohttp.abc import ResolveResult

from crawler.fetch.addresses import PrivateAddressError, is_private


class GuardedResolver(ThreadedResolver):
    """Hands the connector only the addresses it may use, so what was checked is what is connected to."""

    def __init__(self, may_be_private: Callable[[str], bool]) -> None:
        super().__init__()
        self._may_be_private = may_be_private

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if self._may_be_private(host):
            return found
        if public := [result for result in found if not is_private(result["host"])]:
            return public
        raise PrivateAddressError(host)
