"""One guarded HTTP request. URLs come from other people's files, so none is trusted."""

import ipaddress
import socket
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from http.client import HTTPException
from typing import NamedTuple

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from evver import __version__
from evver.errors import EvverError

AGENT = f"evver/{__version__}"
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_WRAPPED_IPV4 = [ipaddress.IPv6Network(n) for n in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]


class Refused(Exception):
    """Asking again would give the same."""


class Unavailable(Exception):
    """It may work later."""


class Response(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes


def networks(names: Sequence[str]) -> list[Network]:
    try:
        return [ipaddress.ip_network(name, strict=False) for name in names]
    except ValueError as error:
        raise EvverError(f"allow_private takes addresses or networks: {error}") from error


def is_allowed(text: str, private: Sequence[Network] = ()) -> bool:
    address = ipaddress.ip_address(text.partition("%")[0])
    if any(address in network for network in private):
        return True
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _WRAPPED_IPV4):
            address = ipaddress.IPv4Address(address.packed[-4:])
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


def parsed(url: str) -> urllib3.util.Url:
    try:
        parts = urllib3.util.parse_url(url.strip())
    except ValueError as error:
        raise Refused("not a web address") from error
    if parts.scheme not in ("http", "https") or not parts.host:
        raise Refused("not a web address")
    return parts


def get(url: str, timeout: float, max_bytes: int, private: Sequence[Network]) -> Response:
    """Follows no redirect. `timeout` covers the whole exchange, however slowly bytes arrive."""
    parts = parsed(url)
    host, port = str(parts.host).strip("[]"), parts.port or (443 if parts.scheme == "https" else 80)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise Unavailable("the host is unknown") from error
    addresses = sorted({str(entry[4][0]) for entry in found}, key=lambda address: ":" in address)
    if not all(is_allowed(address, private) for address in addresses):
        raise Refused("a private address")
    # Connecting to the address that was checked leaves a second lookup no chance to differ.
    connection = (
        HTTPSConnection(addresses[0], port, timeout=timeout, server_hostname=host)
        if parts.scheme == "https"
        else HTTPConnection(addresses[0], port, timeout=timeout)
    )
    headers = {"Host": str(parts.netloc), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
    late = threading.Event()
    try:
        with closing(connection):
            connection.connect()
            timer = threading.Timer(timeout, _cut, [connection.sock, late])
            timer.start()
            try:
                connection.request("GET", parts.request_uri, headers=headers, preload_content=False)
                with connection.getresponse() as response:
                    body = response.read(max_bytes + 1) if response.status == 200 else b""
            finally:
                timer.cancel()
    except (OSError, HTTPException, urllib3.exceptions.HTTPError, ValueError) as error:
        slow = late.is_set() or isinstance(error, TimeoutError | urllib3.exceptions.TimeoutError)
        raise Unavailable("timed out" if slow else "the connection failed") from error
    if late.is_set():
        raise Unavailable("timed out")
    if len(body) > max_bytes:
        raise Refused("over the size limit")
    return Response(response.status, response.headers, body)


def _cut(connected: socket.socket, late: threading.Event) -> None:
    late.set()
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)
