"""Finds the client's IP address, which a reverse proxy passes in X-Forwarded-For."""

import logging
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest

log = logging.getLogger("hyphsite.requests")

IpAddress = IPv4Address | IPv6Address


def get_client_ip(request: HttpRequest) -> str | None:
    """Return the canonical IP address of the client of `request`, or None if the peer has no IP address.

    Each proxy appends its own peer to X-Forwarded-For. The header is read from the right, and only as far as
    trusted proxies wrote it, because the client can forge the rest.
    """
    address = _parse_ip_address(request.META.get("REMOTE_ADDR", ""))
    if header := request.headers.get("X-Forwarded-For"):
        if settings.BEHIND_PROXY or _is_trusted_proxy(address):
            for hop in reversed(header.split(",")):
                forwarded_address = _parse_ip_address(hop)
                address = forwarded_address or address
                if not _is_trusted_proxy(forwarded_address):
                    break
        else:
            _warn_of_untrusted_proxy()
    return str(address) if address else None


def get_client_network(request: HttpRequest) -> str | None:
    """Return the address by which the limits count `request`: for IPv6, the first of the client's /64.

    One subscriber can use every address of that network.
    """
    address = get_client_ip(request)
    return str(IPv6Network((address, 64), strict=False)[0]) if address and ":" in address else address


def _parse_ip_address(text: str) -> IpAddress | None:
    """Return the IP address in `text`, without brackets, port, zone or IPv4 mapping, or else None."""
    for host in text, text.rpartition(":")[0]:
        with suppress(ValueError):
            address = ip_address(host.strip().removeprefix("[").removesuffix("]").partition("%")[0])
            return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
    return None


def _is_trusted_proxy(address: IpAddress | None) -> bool:
    """Return whether `address` is in one of the networks of TRUSTED_PROXIES."""
    return address is not None and any(address in network for network in settings.TRUSTED_PROXIES)


@cache
def _warn_of_untrusted_proxy() -> None:
    """Log, once in each process, that X-Forwarded-For was ignored."""
    log.warning("X-Forwarded-For is ignored. If it is from your proxy, add its address to HYPHSITE_PROXIES.")
