"""Fetch the bytes at a URL, and try again after a temporary network error.

The messages of the network libraries are never passed on, because they quote URLs together with
their passwords and tokens.
"""

import ftplib
import hashlib
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import requests
import tenacity
import urllib3

from rescore.support.errors import InputError
from rescore.support.files import write_atomically

ATTEMPTS, FIRST_PAUSE_SECONDS = 4, 0.5
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**16
_TEMPORARY_STATUSES = {408, 429, 500, 502, 503, 504}
_TEMPORARY_ERRORS = (
    ConnectionError,
    EOFError,
    TimeoutError,
    ftplib.error_temp,
    socket.gaierror,
    urllib3.exceptions.ProtocolError,
)


@dataclass(frozen=True)
class Connection:
    """How to reach a server. What is left unset follows the environment, such as HTTPS_PROXY."""

    proxy: str | None = None
    certificates: str | None = None  # The file of trusted certificate authorities.
    client_certificate: str | None = None
    trusted_hosts: tuple[str, ...] = ()  # Each "host" or "host:port" needs no valid certificate.


class _TemporaryError(InputError):
    """A download failure, such as a timeout, that may go away on another attempt."""


class _StillCompressedError(InputError):
    """The checksum is wrong, perhaps only because the server compressed the file for the trip."""


@dataclass(frozen=True)
class _Reply:
    url: str  # Where the redirects ended.
    chunks: Iterator[bytes]
    has_length: bool
    is_compressed: bool = False


_retried = tenacity.retry(
    retry=tenacity.retry_if_exception_type(_TemporaryError),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=lambda state: FIRST_PAUSE_SECONDS * 3 ** (state.attempt_number - 1),
    reraise=True,
)


@_retried
def get(url: str, connection: Connection) -> tuple[str, bytes]:
    """Return the URL at which the redirects end, and the page that is there."""
    with _opened(url, connection, inflate=True) as reply:
        return reply.url, b"".join(reply.chunks)


def save(url: str, path: Path, sha256: str, connection: Connection) -> None:
    """Download a file to ``path``, where it appears only once it is whole and has this checksum."""
    # Some servers send a .gz file as it is with "Content-Encoding: gzip". Others use the same
    # header after compressing a plain file. Only the checksum can tell which has happened.
    try:
        _save(url, path, sha256, connection, inflate=False)
    except _StillCompressedError:
        _save(url, path, sha256, connection, inflate=True)


@_retried
def _save(url: str, path: Path, sha256: str, connection: Connection, inflate: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with write_atomically(path) as file, _opened(url, connection, inflate) as reply:
        for chunk in reply.chunks:
            digest.update(chunk)
            file.write(chunk)
        if digest.hexdigest() == sha256:
            return
        message = f"what arrived has the SHA-256 {digest.hexdigest()}."
        if reply.is_compressed:
            raise _StillCompressedError(message)
        # If the server announced no length, a dropped connection also ends in a wrong checksum.
        raise InputError(message) if reply.has_length else _TemporaryError(message)


@contextmanager
def _opened(url: str, connection: Connection, inflate: bool) -> Iterator[_Reply]:
    """Open a URL, and turn each library's errors into an ``InputError`` that quotes no URL."""
    try:
        scheme = urlsplit(url).scheme
        if scheme in ("ftp", "file"):
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as stream:
                chunks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
                yield _Reply(url, chunks, has_length=scheme == "file")
        else:
            with _request(url, connection) as response:
                if not response.ok:
                    is_temporary = response.status_code in _TEMPORARY_STATUSES
                    kind = _TemporaryError if is_temporary else InputError
                    raise kind(f"the server answered {response.status_code} {response.reason}.")
                chunks = response.raw.stream(_CHUNK_BYTES, decode_content=inflate)
                is_compressed = "Content-Encoding" in response.headers and not inflate
                has_length = "Content-Length" in response.headers
                yield _Reply(response.url, chunks, has_length, is_compressed)
    except InputError:
        raise
    except ValueError:
        raise InputError(
            "the URL is malformed. In a password, write / as %2F, ? as %3F and # as %23."
        ) from None
    except Exception as error:  # It may come from requests, urllib3, urllib or ftplib.
        raise _explained(error) from None


def _request(url: str, connection: Connection) -> requests.Response:
    parts = urlsplit(url)
    # The login is given as bytes, because requests would encode text as Latin-1.
    user, password = (unquote(text or "").encode() for text in (parts.username, parts.password))
    is_trusted = {parts.hostname, f"{parts.hostname}:{parts.port}"} & {*connection.trusted_hosts}
    return requests.get(
        url,
        auth=requests.auth.HTTPBasicAuth(user, password) if user or password else None,
        headers={"Accept-Encoding": "identity"},
        proxies=dict.fromkeys(("http", "https"), connection.proxy) if connection.proxy else None,
        verify=False if is_trusted else connection.certificates,
        cert=connection.client_certificate,
        timeout=_TIMEOUT_SECONDS,
        stream=True,
    )


def _explained(error: BaseException) -> InputError:
    """Return an error that gives the root cause in words that cannot hold a password."""
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    is_temporary = any(isinstance(cause, _TEMPORARY_ERRORS) for cause in causes)
    root = causes[-1]
    if isinstance(root, ftplib.Error):
        reason = f"the server answered {str(root)[:3]}"
    elif isinstance(root, OSError) and root.strerror:
        reason = root.strerror
    else:
        reason = "the connection broke off" if is_temporary else type(root).__name__
    return _TemporaryError(f"{reason}.") if is_temporary else InputError(f"{reason}.")
