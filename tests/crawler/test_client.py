import asyncio
import socket

import pytest
from local_web import page

from crawler.fetch.addresses import PrivateAddressError, is_private
from crawler.fetch.client import Client


def get(url, may_be_private):
    async def fetch():
        client = Client(may_be_private)
        try:
            return await client.get(url, {})
        finally:
            await client.close()

    return asyncio.run(fetch())


@pytest.fixture
def name_of_this_machine(monkeypatch):
    """A host name that looks public and resolves to loopback."""
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **options: real("127.0.0.1", *rest, **options))
    monkeypatch.setenv("no_proxy", "*")
    return "intranet.example"


def test_kinds_of_address():
    private = [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "a.localhost.",
    ]
    assert all(map(is_private, private))
    assert not any(map(is_private, ["93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822", "example.org"]))


def test_the_resolved_address_is_what_counts(serve, name_of_this_machine):
    site = serve({"/": page("home")})
    url = f"http://{name_of_this_machine}:{site.server_port}/"
    with pytest.raises(PrivateAddressError):
        get(url, lambda host: False)
    assert not site.hits
    assert get(url, lambda host: host == name_of_this_machine).status == 200


def test_behind_a_proxy_the_target_is_checked(serve, name_of_this_machine, monkeypatch):
    proxy = serve({"*": page("home")})
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(PrivateAddressError):
        get(f"http://{name_of_this_machine}/", lambda host: False)
    assert not proxy.hits
    assert get(f"http://{name_of_this_machine}/", lambda host: host == name_of_this_machine).status == 200
