"""What the operator lets a request reach, and who may send one."""

import ipaddress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from werkzeug.exceptions import Forbidden, RequestEntityTooLarge

from alignment_format.files import InputError, local_path

_FETCH_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Access:
    max_bytes: int
    folders: tuple[Path, ...] = ()
    remote: bool = False
    origins: tuple[str, ...] = ()

    def too_large(self, what: str = "The request") -> str:
        return f"{what} is larger than {self.max_bytes >> 20} MiB. Start the server with a higher --max-upload."

    def check_origin(self, origin: str | None, own: str) -> None:
        """Any page in the operator's browser can post to this server. Browsers name that page; MELT sends none."""
        if origin is None or origin in self.origins or (origin == own and _is_address(urlsplit(own).hostname or "")):
            return
        raise Forbidden(
            f"A web page at {origin!r} may not post here. If it is yours, start the server with --allow-origin URL."
        )

    def locate(self, url: str, download: Path) -> Path:
        """The file that a URL names. A remote one is first saved as `download`."""
        scheme = url.partition(":")[0].lower()
        if scheme == "file":
            return self._allowed_file(url)
        if scheme not in ("http", "https"):
            raise InputError(f"{url!r} is not a file:, http: or https: URL. Send one, or upload the file as multipart.")
        if not self.remote:
            raise InputError(f"{url!r} is remote. Upload the file, or start the server with --allow-remote.")
        try:
            self._fetch(url, download)
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(f"Cannot fetch {url!r}: {error}. Check the URL, or upload the file.") from error
        return download

    def _allowed_file(self, url: str) -> Path:
        if "?" in url:
            raise InputError(
                f"{url!r} has a '?', which MELT sends for a letter outside ISO-8859-1. "
                "Percent-encode the path, or upload the file as multipart."
            )
        # One message for all causes, so that it tells nothing about the rest of the disk.
        refusal = InputError(
            f"{url!r} names no file in a folder that this server may read. "
            "Check the path, or start the server with --allow-dir DIR."
        )
        try:
            path = local_path(url).resolve(strict=True)
        except (OSError, RuntimeError, ValueError) as error:  # The last two: a loop of links, a null byte.
            raise refusal from error
        if not path.is_file() or not any(path.is_relative_to(folder.resolve()) for folder in self.folders):
            raise refusal
        return path

    def _fetch(self, url: str, path: Path) -> None:
        with urlopen(url, timeout=_FETCH_TIMEOUT_SECONDS) as response, path.open("wb") as file:
            while chunk := response.read(1 << 20):
                if file.tell() + len(chunk) > self.max_bytes:
                    raise RequestEntityTooLarge(self.too_large(repr(url)))
                file.write(chunk)
            if file.tell() < int(response.headers.get("Content-Length", 0)):
                raise ConnectionError("the download broke off")


def _is_address(host: str) -> bool:
    """A stranger can point a name at this machine (DNS rebinding), but cannot serve a page from its address."""
    try:
        return host == "localhost" or bool(ipaddress.ip_address(host))
    except ValueError:
        return False
