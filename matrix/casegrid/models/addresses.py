"""Where to send chat completions, from the address that a user copied."""

from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlencode, urlsplit

from casegrid.errors import CasegridError

_RESOURCE_HOSTS = (".openai.azure.", ".services.ai.azure.", ".cognitiveservices.azure.")
_FOUNDRY_SCOPE = "https://ai.azure.com/.default"
_OLDER_SCOPE = "https://cognitiveservices.azure.com/.default"


@dataclass(frozen=True)
class Address:
    base: str
    """The URL that `/chat/completions` follows. It has no query, so it is safe to show."""
    query: str
    scope: str
    """What an Entra ID token must be for."""
    azure: bool
    loopback: bool

    @property
    def url(self) -> str:
        return f"{self.base}/chat/completions" + (f"?{self.query}" if self.query else "")

    def batch_url(self, path: str) -> str:
        """Files and batches belong to the resource, not to one deployment."""
        query = f"{'&' if '?' in path else '?'}{self.query}" if self.query else ""
        return f"{self.base.partition('/deployments/')[0]}/{path}{query}"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def resolve(endpoint: str, key_variable: str) -> Address:
    try:
        parts = urlsplit(endpoint.strip())
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise CasegridError("The endpoint is not a URL. Write it like https://HOST/v1 or http://localhost:11434/v1.")
    if parts.username or parts.password:
        raise CasegridError(f"The endpoint holds a user name or password. Put the key in {key_variable} instead.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    query, scope = dict(parse_qsl(parts.query)), _FOUNDRY_SCOPE
    resource, serverless = any(name in host for name in _RESOURCE_HOSTS), ".models.ai.azure." in host
    if path.split("/")[1:-1] == ["api", "projects"] or (resource and path in ("", "/openai")):
        path = path.removesuffix("/openai") + "/openai/v1"
    if path.endswith("/openai/v1"):
        query.pop("api-version", None)  # a project's route answers 400 to any
    elif "/openai/deployments/" in path:
        query.setdefault("api-version", "2024-10-21")
        scope = _OLDER_SCOPE
    elif path.endswith("/models") or serverless:
        query.setdefault("api-version", "2024-05-01-preview")
        scope = _OLDER_SCOPE
    base = f"{parts.scheme}://{parts.netloc}{path}"
    return Address(base, urlencode(query), scope, resource or serverless, _is_loopback(host))
