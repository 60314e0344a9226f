"""The settings for a model behind an HTTP endpoint. Making one contacts nothing."""

import os
import re
from typing import TYPE_CHECKING

from casegrid.errors import CasegridError, shorten
from casegrid.models.addresses import resolve

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential
    from azure.core.credentials_async import AsyncTokenCredential

ENDPOINT_VARIABLE = "AZURE_AI_SERVICES_ENDPOINT"
MODEL_VARIABLE = "MODEL_DEPLOYMENT_NAME"
KEY_VARIABLE = "CASEGRID_API_KEY"

_TOKEN = re.compile(r"Bearer \S{8,}|eyJ[\w.-]{20,}")


class Endpoint:
    """A model on Azure or on any OpenAI-compatible server.

    `url`, `model` and `key` default to AZURE_AI_SERVICES_ENDPOINT, MODEL_DEPLOYMENT_NAME and CASEGRID_API_KEY.
    For Entra ID, pass `entra=True` to use `DefaultAzureCredential`, or a `credential` of your own. A key or
    token goes over plain http only to this machine, unless `allow_http` is set.
    """

    # What messages call it, and where they send the user to mend it.
    role, key_variable, url_option, model_option = "model", KEY_VARIABLE, "--endpoint", "--model"

    def __init__(
        self,
        url: str | None = None,
        model: str | None = None,
        *,
        key: str | None = None,
        entra: bool = False,
        credential: "AsyncTokenCredential | TokenCredential | None" = None,
        allow_http: bool = False,
        timeout: float = 120,
    ) -> None:
        url, model = url or os.environ.get(ENDPOINT_VARIABLE), model or os.environ.get(MODEL_VARIABLE)
        if not url:
            raise CasegridError(f"A model needs an endpoint. Pass {self.url_option} URL, or set {ENDPOINT_VARIABLE}.")
        if not model:
            raise CasegridError(
                f"An endpoint needs a model's name. Pass {self.model_option} NAME, or set {MODEL_VARIABLE}."
            )
        self.address, self.name, self.timeout = resolve(url, self.key_variable), model, timeout
        self.entra, self.credential = entra or credential is not None, credential
        self.key = "" if self.entra else (key or os.environ.get(self.key_variable, "")).strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise CasegridError(f"The key in {self.key_variable} holds a character that no key has. Copy it again.")
        if self.address.azure and not (self.key or self.entra):
            entra_too = ", or pass --entra to sign in with Entra ID" if self.role == "model" else ""
            raise CasegridError(f"Azure needs credentials. Set {self.key_variable}{entra_too}.")
        in_clear = self.address.base.startswith("http:") and not self.address.loopback
        if in_clear and (self.key or self.entra) and not allow_http:
            raise CasegridError(
                f"{self.address.base} is plain http, so credentials would travel in clear. "
                "Use https or, on a network that you trust, pass --allow-http."
            )

    def quote(self, text: object) -> str:
        """A server's words, fit for a message. Some servers repeat the key or token that they refuse."""
        printable = _TOKEN.sub("[token]", "".join(c if c.isprintable() else " " for c in str(text)))
        return shorten(printable.replace(self.key, "[key]") if self.key else printable, 240)

    def __repr__(self) -> str:
        return f"Endpoint({self.address.base!r}, {self.name!r})"
