"""The one place that uses the Azure SDK. It carries requests to Azure and to every OpenAI-compatible server.

Requests go through `send_request`, since the SDK's `complete()` adds an `api-version` that today's routes
reject. The SDK's retries are off, since they miss Azure's own `retry-after-ms`; `pool` does the retrying.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, NamedTuple

import aiohttp
import orjson
from azure.ai.inference.aio import ChatCompletionsClient
from azure.core.credentials import AzureKeyCredential
from azure.core.exceptions import AzureError, ClientAuthenticationError
from azure.core.pipeline.policies import AsyncBearerTokenCredentialPolicy, HeadersPolicy
from azure.core.pipeline.transport import AioHttpTransport
from azure.core.rest import HttpRequest

from casegrid.errors import ModelError, RequestError
from casegrid.models.endpoint import Endpoint
from casegrid.models.failures import StalledError

_CONNECT_SECONDS = 8


def json_in(content: bytes) -> Any:
    """None if `content` is not JSON."""
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        return None


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes

    def json(self) -> Any:
        return json_in(self.content)


class Connection:
    def __init__(self, endpoint: Endpoint, client: ChatCompletionsClient) -> None:
        self._endpoint, self._client = endpoint, client
        self._reached = False

    async def request(
        self, url: str, timeout: float, *, json: Any = None, headers: Mapping[str, str] = {}, **form: Any
    ) -> Response:
        """Posts `json`, or a form's `data` and `files`; with neither, gets. Raises `RequestError` if nothing came."""
        endpoint = self._endpoint
        if json is not None:
            form, headers = {"content": orjson.dumps(json)}, {"Content-Type": "application/json", **headers}
        options = {"enforce_https": False} if endpoint.entra else {}  # `Endpoint` has applied our own rule
        try:
            async with asyncio.timeout(timeout):
                response = await self._client.send_request(
                    HttpRequest("POST" if form else "GET", url, headers=dict(headers), **form), **options
                )
        except ClientAuthenticationError as error:
            raise ModelError(f"Entra ID gave no token: {endpoint.quote(error.message)} Try `az login`.") from None
        except (AzureError, aiohttp.ClientError) as error:
            cause = getattr(error, "inner_exception", None) or error
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError) and not self._reached:
                message = f"Cannot reach {endpoint.address.base}: {endpoint.quote(error)}. Check {endpoint.url_option}."
                raise ModelError(message) from None
            raise RequestError(f"the connection to the {endpoint.role} was lost", retry=True) from None
        except TimeoutError:
            raise StalledError from None
        self._reached = True
        return Response(response.status_code, response.headers, response.content)


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Connection]:
    async with AsyncExitStack() as stack:
        # Azure's older routes read the first header; all other servers, the second.
        headers = {"api-key": endpoint.key, "Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        # With these policies alone, nothing is retried or logged, and no redirect carries the key elsewhere.
        policies: list[Any] = [HeadersPolicy(headers)]
        credential: Any = endpoint.credential
        if endpoint.entra:
            if credential is None:
                from azure.identity.aio import DefaultAzureCredential

                credential = await stack.enter_async_context(DefaultAzureCredential())
            policies.append(AsyncBearerTokenCredentialPolicy(credential, endpoint.address.scope))
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # the limiter decides
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # the SDK does it
            trust_env=not endpoint.address.loopback,  # a proxy has no business with this machine's traffic
        )
        client = ChatCompletionsClient(
            endpoint.address.base,
            credential or AzureKeyCredential(endpoint.key or "none"),
            policies=policies,
            transport=AioHttpTransport(session=session, connection_timeout=_CONNECT_SECONDS, read_timeout=None),
        )
        yield Connection(endpoint, await stack.enter_async_context(client))
