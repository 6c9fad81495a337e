"""Keeps a crawl away from private networks that the operator did not name."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is a private address; name it as an entry point or use --allow-private")
        self.host = host


def is_private(host: str) -> bool:
    """Whether `host` is an IP address outside the public internet, or a name reserved for this machine."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast or address.is_reserved
