"""The one place that uses the Azure SDK. It serves Azure and every OpenAI-compatible server.

Requests go through `send_request`, since the SDK's `complete()` adds an `api-version` that today's routes
reject. The SDK's retries are off, since they miss Azure's own `retry-after-ms`; `asking` does the retrying.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import orjson
from aiohttp import ClientConnectorError, ClientError, ConnectionTimeoutError
from azure.ai.inference.aio import ChatCompletionsClient
from azure.core.credentials import AzureKeyCredential
from azure.core.exceptions import AzureError, ClientAuthenticationError
from azure.core.pipeline.policies import AsyncBearerTokenCredentialPolicy, HeadersPolicy
from azure.core.rest import HttpRequest

from casegrid.errors import ModelError, RequestError, shorten
from casegrid.models.endpoint import KEY_VARIABLE, Endpoint
from casegrid.models.protocol import Prompt

_MOST_TOKENS = 16_000


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (wait := float(headers[name]) * seconds) > 0:
                return wait
    return None


def _error_in(body: Any) -> dict[str, Any]:
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


class AzureAdapter:
    """Sends each prompt once, apart from reshaping a request that the server's model cannot take."""

    def __init__(self, endpoint: Endpoint, client: ChatCompletionsClient) -> None:
        self._endpoint, self._client = endpoint, client
        self._answered = False
        # What the server has shown it needs.
        self._cap_name = "max_tokens"
        self._format: str | None = "json_schema"
        self._least_tokens = 0

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._endpoint.name, "messages": prompt.messages}
        body[self._cap_name] = max(prompt.max_tokens, self._least_tokens)
        if self._format:
            body["response_format"] = {"type": self._format}
        if self._format == "json_schema":
            body["response_format"]["json_schema"] = {"name": "case", "schema": prompt.schema, "strict": True}
        return body

    def _quote(self, text: object) -> str:
        """A server's words for a message. Some servers repeat the key that they refuse."""
        key, printable = self._endpoint.key, "".join(c if c.isprintable() else " " for c in str(text))
        return shorten(printable.replace(key, "[key]") if key else printable, 240)

    async def _send(self, body: dict[str, Any]) -> tuple[int, Mapping[str, str], Any]:
        endpoint = self._endpoint
        request = HttpRequest("POST", endpoint.address.url, content=orjson.dumps(body))
        options = {"enforce_https": False} if endpoint.entra else {}  # `Endpoint` has applied our own rule
        try:
            async with asyncio.timeout(endpoint.timeout):
                response = await self._client.send_request(request, **options)
        except ClientAuthenticationError as error:
            raise ModelError(f"Entra ID gave no token: {self._quote(error.message)} Try `az login`.") from None
        except TimeoutError:
            raise RequestError(f"the model gave no reply in {endpoint.timeout:g} s", retry=True) from None
        except (AzureError, ClientError) as error:
            cause = getattr(error, "inner_exception", None) or error
            if isinstance(cause, ClientConnectorError | ConnectionTimeoutError) and not self._answered:
                raise ModelError(
                    f"Cannot reach {endpoint.address.base}: {self._quote(error)}. Check --endpoint."
                ) from None
            raise RequestError("the connection to the model was lost", retry=True) from None
        self._answered = True
        try:
            return response.status_code, response.headers, orjson.loads(response.content)
        except orjson.JSONDecodeError:
            return response.status_code, response.headers, None

    def _reshape(self, sent: dict[str, Any], error: dict[str, Any]) -> bool:
        """Whether a 400 named a part of the request that there is another way to say."""
        complaint = f"{error.get('param')} {error.get('message') or error.get('detail')}"
        if (
            "max_tokens" in sent
            and "max_tokens" in complaint
            and (error.get("code") == "unsupported_parameter" or "max_completion_tokens" in complaint)
        ):
            self._cap_name = "max_completion_tokens"
            return True
        if "response_format" in sent and any(
            word in complaint for word in ("response_format", "json_schema", "json_object")
        ):
            if sent["response_format"]["type"] == self._format:
                self._format = "json_object" if self._format == "json_schema" else None
            return True
        return False

    def _failure(self, status: int, headers: Mapping[str, str], error: dict[str, Any]) -> Exception:
        endpoint, code = self._endpoint, error.get("code")
        said = self._quote(error.get("message") or error.get("detail") or "")
        answer = f"HTTP {status}" + (f": {said.rstrip('.')}" if said else "")
        if code == "content_filter":
            return RequestError("the provider's content filter blocked the prompt")
        if status in (401, 403):
            remedy = (
                "Entra ID users need the role 'Cognitive Services OpenAI User'"
                if endpoint.entra
                else f"Check the key in {KEY_VARIABLE}"
            )
            return ModelError(f"{endpoint.address.base} refused the credentials ({answer}). {remedy}.")
        if code in ("DeploymentNotFound", "model_not_found", "unknown_model") or (
            status in (400, 404) and f"'{endpoint.name}'" in said.replace('"', "'")
        ):
            return ModelError(
                f"The server cannot use the model '{endpoint.name}' ({answer}). "
                "Check --model; on Azure it is the deployment's name."
            )
        if status in (404, 405) or 300 <= status < 400:
            return ModelError(
                f"There is no chat model at {endpoint.address.base} ({answer}). "
                "Check --endpoint, which usually ends in /v1, and --model."
            )
        if code == "insufficient_quota":
            return ModelError(f"The account is out of quota ({answer}).")
        retry = status in (408, 409, 429) or status >= 500
        return RequestError(f"the server answered {answer}", retry=retry, wait=_retry_after(headers))

    def _text(self, body: Any, cap: int) -> str:
        try:
            choice = body["choices"][0]
            message, finish = choice.get("message") or {}, choice.get("finish_reason")
            refusal, content = message.get("refusal"), message.get("content")
        except (LookupError, TypeError, AttributeError):
            raise RequestError("the server's reply was not a chat completion", retry=True) from None
        if finish == "content_filter":
            raise RequestError("the provider's content filter blocked the reply")
        if refusal:
            raise RequestError(f"the model refused: {self._quote(refusal)}")
        if finish == "length":
            if not content:  # it all went on hidden reasoning
                self._least_tokens = max(self._least_tokens, min(4 * cap, _MOST_TOKENS))
            raise RequestError("the reply was cut off", retry=True, wait=0)
        if not content or not isinstance(content, str):
            raise RequestError("the reply was empty", retry=True, wait=0)
        return content

    async def complete(self, prompt: Prompt) -> str:
        while True:
            sent = self._body(prompt)
            status, headers, body = await self._send(sent)
            if status == 200:
                return self._text(body, sent.get("max_tokens") or sent["max_completion_tokens"])
            if status not in (400, 422) or not self._reshape(sent, _error_in(body)):
                raise self._failure(status, headers, _error_in(body))


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[AzureAdapter]:
    async with AsyncExitStack() as stack:
        headers = {"Content-Type": "application/json"}
        if endpoint.key:  # Azure's older routes read the first; all other servers, the second
            headers |= {"api-key": endpoint.key, "Authorization": f"Bearer {endpoint.key}"}
        # With these policies alone, nothing is retried or logged, and no redirect carries the key elsewhere.
        policies: list[Any] = [HeadersPolicy(headers)]
        credential: Any = endpoint.credential
        if endpoint.entra:
            if credential is None:
                from azure.identity.aio import DefaultAzureCredential

                credential = await stack.enter_async_context(DefaultAzureCredential())
            policies.append(AsyncBearerTokenCredentialPolicy(credential, endpoint.address.scope))
        client = ChatCompletionsClient(
            endpoint.address.base,
            credential or AzureKeyCredential(endpoint.key or "none"),
            policies=policies,
            use_env_settings=not endpoint.address.loopback,  # a proxy has no business with this machine's traffic
        )
        await stack.enter_async_context(client)
        yield AzureAdapter(endpoint, client)
