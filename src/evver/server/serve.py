"""Listens, and stops when the requests that were accepted are answered."""

import ipaddress
import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from evver import EvverError

log = logging.getLogger(__name__)


def serve(app: FastAPI, host: str, port: int, has_token: bool) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # asyncio turns off Nagle's delay only for a socket that names its protocol.
        bound = socket.create_server((host, port), family=family, backlog=1024)
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
    except (OSError, OverflowError) as error:
        raise EvverError(f"can't listen on {host} port {port}: {error}") from error
    address, port = listener.getsockname()[:2]
    warn_if_open(address, has_token)
    # No access log: an address can hold evidence.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # uvicorn raises the signal again once it has stopped, which would look like a failure.
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
    log.info("Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port)
    server.run([listener])


def warn_if_open(address: str, has_token: bool) -> None:
    if not has_token and not ipaddress.ip_address(address).is_loopback:
        log.warning("Warning: others can reach this server, and it has no token. Set EVVER_TOKEN")
