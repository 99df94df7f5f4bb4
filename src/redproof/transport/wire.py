"""One attempt at a request. Only this module and the relay know aiohttp's client."""

from __future__ import annotations

import asyncio
import re
import ssl
import time
from collections.abc import Collection, Mapping

import aiohttp
from msgspec.structs import replace
from yarl import URL

from redproof.core.errors import ProviderError
from redproof.core.version import __version__
from redproof.transport.messages import ConnectionLost, HttpRequest, HttpResponse, origin_of
from redproof.transport.proxies import Proxies

MAX_REPLY_BYTES = 64_000_000
MAX_REDIRECTS = 10

_REDIRECTS = (301, 302, 303, 307, 308)
# Any other header may be a credential, whatever its name.
_SAFE_FOR_ANY_HOST = ("accept", "content-type", "range", "user-agent")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
FAILURES = (aiohttp.ClientError, OSError, ValueError)


class Wire:
    def __init__(
        self, env: Mapping[str, str], tls: ssl.SSLContext | bool, timeout: float | None
    ) -> None:
        self._proxies = Proxies(env)
        self._timeout = timeout
        self._stays_on_site = env.get("REDPROOF_REDIRECTS") == "same-origin"
        connector = open_connector(tls)
        self._http = open_session(connector)
        self._sockets = open_session(connector, _refuse_redirect)
        self._connector = connector

    async def exchange(self, request: HttpRequest) -> HttpResponse:
        """Send the request and follow its redirects, all within its time limit."""
        _check_headers(request.headers)
        limit = request.timeout or self._timeout
        started = time.perf_counter()
        cookies: list[str] = []
        hop = request
        try:
            async with asyncio.timeout(limit):
                for _ in range(MAX_REDIRECTS + 1):
                    response, body = await self._hop(hop)
                    if hop is request or _same_site(URL(request.url), URL(hop.url)):
                        cookies += response.headers.getall("set-cookie", ())
                    if response.status not in _REDIRECTS or "location" not in response.headers:
                        return _response(response, body, cookies, started)
                    hop = _redirected(hop, response.status, response.headers["location"])
                    if self._stays_on_site and not _same_site(URL(request.url), URL(hop.url)):
                        return _response(response, body, cookies, started)
        except FAILURES as error:
            raise failure(error, hop.url, limit) from None
        raise ProviderError(f"{origin_of(request.url)} redirected over {MAX_REDIRECTS} times")

    async def connect_websocket(
        self, request: HttpRequest, protocols: Collection[str]
    ) -> aiohttp.ClientWebSocketResponse:
        _check_headers(request.headers)
        try:
            async with asyncio.timeout(self._timeout):
                return await self._sockets.ws_connect(
                    request.url,
                    headers=request.headers,
                    protocols=protocols,
                    ssl=request.tls or True,
                    proxy=self._proxies.choose(URL(request.url)),
                    max_msg_size=MAX_REPLY_BYTES,
                )
        except FAILURES as error:
            raise failure(error, request.url, self._timeout) from None

    async def aclose(self) -> None:
        await self._http.close()
        await self._sockets.close()
        await self._connector.close()

    async def _hop(self, request: HttpRequest) -> tuple[aiohttp.ClientResponse, bytes]:
        url, most = URL(request.url), request.max_bytes or MAX_REPLY_BYTES
        async with self._http.request(
            request.method,
            url,
            headers=request.headers,
            data=request.body,
            ssl=request.tls or True,
            proxy=self._proxies.choose(url),
            allow_redirects=False,
        ) as response:
            chunks, size = [], 0
            while chunk := await response.content.readany():
                chunks.append(chunk)
                size += len(chunk)
                if size > most:
                    limit = f"the limit of {most // 10**6} MB"
                    raise ProviderError(f"the reply from {origin_of(request.url)} is over {limit}")
            return response, b"".join(chunks)


def open_connector(tls: ssl.SSLContext | bool) -> aiohttp.TCPConnector:
    # Many servers close a connection after five idle seconds; reusing one just then fails.
    return aiohttp.TCPConnector(limit=0, ssl=tls, keepalive_timeout=4)


def open_session(
    connector: aiohttp.TCPConnector, *middlewares: aiohttp.ClientMiddlewareType
) -> aiohttp.ClientSession:
    session = aiohttp.ClientSession(
        connector=connector,
        connector_owner=False,
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"redproof/{__version__}"},
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=30),
        max_field_size=65_536,
        middlewares=middlewares,
    )
    # aiohttp would repeat a GET or PUT whose connection drops, and has no public switch for that.
    session._retry_connection = False
    return session


async def _refuse_redirect(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would carry a handshake's custom headers to wherever it is redirected."""
    response = await send(request)
    if response.status in _REDIRECTS:
        response.close()
        message = f"{origin_of(str(request.url))} redirects the WebSocket; use its final address"
        raise ProviderError(message)
    return response


def _check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if _CONTROL.search(name + value):
            raise ProviderError(f"header {name!r} holds a newline or another control character")


def _response(
    response: aiohttp.ClientResponse, body: bytes, cookies: list[str], started: float
) -> HttpResponse:
    headers = {_text(name).lower(): _text(value) for name, value in response.headers.items()}
    latency_ms = (time.perf_counter() - started) * 1000
    reason = _text(response.reason or "")
    return HttpResponse(response.status, reason, headers, body, cookies, latency_ms)


def _text(header: str) -> str:
    """aiohttp keeps bytes that are not UTF-8 as surrogates, which JSON cannot hold."""
    if header.isascii():
        return header
    return header.encode(errors="surrogateescape").decode(errors="replace")


def _redirected(request: HttpRequest, status: int, location: str) -> HttpRequest:
    source = URL(request.url)
    target = source.join(URL(location))
    request = replace(request, url=str(target))
    if not _same_site(source, target):
        kept = {k: v for k, v in request.headers.items() if k.lower() in _SAFE_FOR_ANY_HOST}
        request = replace(request, headers=kept, tls=None)
    if status == 303 or (status in (301, 302) and request.method.upper() == "POST"):
        kept = {k: v for k, v in request.headers.items() if not k.lower().startswith("content-")}
        request = replace(request, method="GET", headers=kept, body=None)
    return request


def _same_site(source: URL, target: URL) -> bool:
    """The same origin, or its upgrade to HTTPS."""
    move = ((source.scheme, source.port), (target.scheme, target.port))
    return source.host == target.host and (
        move[0] == move[1] or move == (("http", 80), ("https", 443))
    )


def failure(error: Exception, url: str, limit: float | None) -> ProviderError:
    """Some of aiohttp's messages quote the whole URL, which may hold a key; ours do not."""
    origin = origin_of(url)
    match error:
        case aiohttp.ClientSSLError():
            return ProviderError(
                f"TLS with {origin} failed: {error.__cause__ or error}. "
                "For a private certificate authority, set REDPROOF_CA_CERT_PATH"
            )
        case aiohttp.ClientProxyConnectionError():
            return ConnectionLost(f"cannot connect to the proxy for {origin}", sent=False)
        case aiohttp.ClientConnectorError():
            return ConnectionLost(f"cannot connect to {origin}: {error.strerror}", sent=False)
        case aiohttp.ConnectionTimeoutError():
            return ConnectionLost(f"cannot connect to {origin}: timed out", sent=False)
        case TimeoutError() if error.errno is None:
            return ProviderError(f"the call to {origin} timed out after {(limit or 0):g} s")
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return ProviderError(f"{origin!r} does not begin a valid http or https URL")
        case aiohttp.ClientResponseError():
            return ProviderError(f"{origin} gave a bad response ({error.status}): {error.message}")
        case ValueError():
            return ProviderError(f"cannot send the request to {origin}: {error}")
        case aiohttp.ClientPayloadError() | aiohttp.ServerDisconnectedError():
            return ConnectionLost(f"{origin} hung up before its reply was complete", sent=True)
    return ConnectionLost(f"the connection to {origin} was lost", sent=True)
