"""Downloads a document that the user named. Nothing else in this package uses the network."""

from http.client import HTTPException
from pathlib import PurePosixPath
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from casegrid.errors import CasegridError

_SECONDS = 30
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}


class _SameHost(HTTPRedirectHandler):
    def redirect_request(self, req: Request, fp: Any, *rest: Any) -> Request | None:
        old, new = urlsplit(req.full_url), urlsplit(rest[-1])
        if new.netloc != old.netloc or new.scheme not in (old.scheme, "https"):
            fp.close()
            raise ValueError(f"it redirects to {new._replace(query='').geturl()}, which you did not name")
        return super().redirect_request(req, fp, *rest)


def download(url: str, limit: int) -> tuple[bytes, str, str]:
    """The bytes at `url`, a name for them, and the suffix of their format. The name has no query, where keys travel."""
    name = url.partition("#")[0].partition("?")[0]
    if "@" in name.split("/")[2]:
        raise CasegridError("A document's URL holds a user name or password. Download the file, and name that.")
    try:
        request = Request(quote(url, safe="%/:?&=#+,;@[]!$'()*"), headers={"User-Agent": "casegrid"})
        with build_opener(_SameHost).open(request, timeout=_SECONDS) as response:
            data = b"" if (response.length or 0) > limit else response.read(limit + 1)
            if max(len(data), response.length or 0) > limit:
                raise ValueError(f"it is past the limit of {limit:,} bytes")
            if response.length:
                raise ValueError("the connection closed early")
        kind, charset = response.headers.get_content_type(), response.headers.get_content_charset()
        if charset and kind.startswith("text/"):
            data = data.decode(charset).removeprefix("\ufeff").encode("utf-8-sig")
    except (OSError, ValueError, LookupError, HTTPException) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise CasegridError(f"Cannot download {name}: {error}. Check the address, or name a saved copy.") from None
    suffix = ".txt" if kind == "text/plain" else PurePosixPath(urlsplit(name).path).suffix.lower()
    return data, name, _SUFFIXES.get(kind, suffix)
