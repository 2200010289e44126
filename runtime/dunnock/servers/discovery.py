"""Announces the Wyoming service by Zeroconf, so that Home Assistant offers to add it."""

import ipaddress
import logging
import socket
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

_TYPE = "_wyoming._tcp.local."
_log = logging.getLogger(__name__)


async def announce(stack: AsyncExitStack, url: str) -> None:
    """Announce a listening address until `stack` closes. It can be added by hand if this fails."""
    try:
        import ifaddr
        from zeroconf import Error, ServiceInfo
        from zeroconf.asyncio import AsyncZeroconf
    except ImportError:
        _log.warning("Wyoming is not announced. Install the `serve` extra again, for zeroconf.")
        return
    listening = urlsplit(url)
    hosts = [str(listening.hostname)]
    if hosts == ["0.0.0.0"]:
        own = (str(ip.ip) for card in ifaddr.get_adapters() for ip in card.ips if ip.is_IPv4)
        hosts = [host for host in own if not ipaddress.ip_address(host).is_loopback]
    if not hosts or ":" in hosts[0]:
        _log.warning("Wyoming is not announced, since it has no IPv4 address on a network.")
        return
    # Home Assistant knows a service by its name, so that must stay the same over restarts.
    name = f"dunnock-{socket.gethostname().partition('.')[0][:40]}-{listening.port}"
    service = ServiceInfo(
        _TYPE, f"{name}.{_TYPE}", listening.port, parsed_addresses=hosts, server=f"{name}.local."
    )
    try:
        zeroconf = await stack.enter_async_context(AsyncZeroconf(hosts))
        await zeroconf.async_register_service(service, allow_name_change=True)
    except (OSError, Error) as error:
        _log.warning("Wyoming is not announced: %r", error)
