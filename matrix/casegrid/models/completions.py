"""The chat completions format: a prompt as a request's body, and a response as text or a kind of failure."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from casegrid.errors import CasegridError, ModelError, RequestError
from casegrid.models.endpoint import Endpoint
from casegrid.models.failures import BlockedError, CutOffError, ThrottledError, UnusableError
from casegrid.models.protocol import Prompt
from casegrid.models.quota import header_number


class Dialect(NamedTuple):
    """The form of request that a server takes. None has a temperature, which reasoning models reject."""

    cap_name: str = "max_tokens"
    format: str | None = "json_schema"
    thinking: int = 0
    """Tokens added to the cap for hidden reasoning."""
    most: int = 1_000_000
    """The highest cap that the model takes."""

    def cap(self, prompt: Prompt) -> int:
        return min(prompt.max_tokens + self.thinking, self.most)

    def body(self, model: str, prompt: Prompt) -> dict[str, Any]:
        body = {"model": model, "messages": prompt.messages, self.cap_name: self.cap(prompt)}
        schema = {"json_schema": {"name": "reply", "schema": prompt.schema, "strict": True}}
        if self.format:
            body["response_format"] = {"type": self.format, **(schema if self.format == "json_schema" else {})}
        return body


def error_in(body: Any) -> dict[str, Any]:
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def tokens_used(body: Any) -> tuple[int, int] | None:
    match body:
        case {"usage": {"prompt_tokens": int(sent), "completion_tokens": int(got)}}:
            return sent, got
    return None


def failure_of(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: Any) -> CasegridError:
    """What a response other than 200 means: a `ModelError` if no request can succeed, or else a `RequestError`."""
    error = error_in(body)
    code, said = error.get("code"), endpoint.quote(error.get("message") or error.get("detail") or "")
    answer = f"HTTP {status}" + (f": {said.rstrip('.')}" if said else "")
    if code == "content_filter":
        return BlockedError("the provider's content filter blocked the prompt")
    if status in (401, 403):
        role = "Entra ID users need the role 'Cognitive Services OpenAI User'"
        remedy = role if endpoint.entra else f"Check the key in {endpoint.key_variable}"
        return ModelError(f"{endpoint.address.base} refused the credentials ({answer}). {remedy}.")
    if code in ("DeploymentNotFound", "model_not_found", "unknown_model") or (
        status == 404 and f"'{endpoint.name}'" in said.replace('"', "'")
    ):
        return ModelError(
            f"The server cannot use the model '{endpoint.name}' ({answer}). "
            f"Check {endpoint.model_option}; on Azure it is the deployment's name."
        )
    if status in (404, 405) or 300 <= status < 400:
        return ModelError(
            f"There is no chat model at {endpoint.address.base} ({answer}). "
            f"Check {endpoint.url_option}, which usually ends in /v1, and {endpoint.model_option}."
        )
    if code == "insufficient_quota":
        return ModelError(f"The account is out of quota ({answer}).")
    milliseconds = header_number(headers, "retry-after-ms")
    wait = milliseconds / 1000 if milliseconds else header_number(headers, "retry-after")
    if status == 429:
        return ThrottledError(f"the server answered {answer}", wait)
    return RequestError(f"the server answered {answer}", retry=status in (408, 409) or status >= 500, wait=wait)


def content_of(endpoint: Endpoint, body: Any) -> str | RequestError:
    """The text in a response of 200."""
    match body:
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            return BlockedError("the provider's content filter blocked the reply")
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            return BlockedError(f"the model refused: {endpoint.quote(refusal)}")
        case {"choices": [{"finish_reason": "length"}, *_]}:
            return CutOffError("the reply was cut off")
        case {"choices": [{"message": {"content": str(content)}}, *_]} if content:
            return content.replace(endpoint.key, "[key]") if len(endpoint.key) >= 12 else content
        case {"choices": [dict(), *_]}:
            return UnusableError("the reply was empty")
    return RequestError("the server's reply was not a chat completion", retry=True)


def ran_out_thinking(body: Any, *, on_suspicion: bool) -> bool:
    """Whether hidden reasoning took the tokens that the reply needed. Not every server says so."""
    match body:
        case {"choices": [{"finish_reason": "length"}, *_], "usage": {"completion_tokens_details": dict(details)}} if (
            details.get("reasoning_tokens")
        ):
            return True
        case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]}:
            return str(content).startswith("<think>") if (content := message.get("content")) else on_suspicion
    return False
