"""Download one file of a Python package from wherever pip would look for it.

pip itself cannot do this for us, because ``pip download`` runs the build script of a source
archive. So this module reads pip's settings and follows them.
"""

import ast
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from pypi_simple import PYPI_SIMPLE_ENDPOINT, RepositoryPage

from rescore.io import transfer
from rescore.support.errors import InputError

_PIP_WORDS_FOR_TRUE = ("y", "yes", "t", "true", "on", "1")


def download_release(project: str, path: Path, sha256: str) -> None:
    """Download the file named like ``path`` from the first of pip's sources that has it."""
    settings = _pip_settings()
    connection, failures = _connection(settings), []
    # A message names a place by its setting, because some indexes keep a token in their path.
    for setting, place in _places(project, settings):
        try:
            link = _find_link(place, path.name, connection)
            transfer.save(_with_login(link, place), path, sha256, connection)
            return
        except InputError as error:
            failures.append(f"At pip's `{setting}`, {error}")
    if _has_no_index(settings):
        failures.append("pip is set to `no-index`, so no package index was asked.")
    raise InputError(" ".join(failures))


def _pip_settings() -> dict[str, str]:
    """Return pip's settings. As in pip, the environment beats the files, and empty means unset."""
    # The list holds passwords, so it must stay out of any log that pip is set to keep.
    command = [sys.executable, "-P", "-m", "pip", "config", "list", "--log", os.devnull]
    answer = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PIP_QUIET": "0"}
    )
    listed = [line.split("=", 1) for line in answer.stdout.splitlines() if "=" in line]
    pairs = [
        (key.removeprefix(section), ast.literal_eval(value))
        for section in ("global.", "download.", "install.")
        for key, value in listed
        if key.startswith(section)
    ]
    # The environment is read directly, so that it counts even where pip is not installed.
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            pairs.append((name.removeprefix("PIP_").lower().replace("_", "-"), value))
    return {name: value.strip() for name, value in pairs if value.strip()}


def _connection(settings: dict[str, str]) -> transfer.Connection:
    files = {x: str(Path(settings[x]).expanduser()) for x in settings if x.endswith("cert")}
    return transfer.Connection(
        proxy=settings.get("proxy"),
        certificates=files.get("cert"),
        client_certificate=files.get("client-cert"),
        trusted_hosts=tuple(settings.get("trusted-host", "").lower().split()),
    )


def _has_no_index(settings: dict[str, str]) -> bool:
    return settings.get("no-index", "").lower() in _PIP_WORDS_FOR_TRUE


def _places(project: str, settings: dict[str, str]) -> Iterator[tuple[str, str]]:
    for location in settings.get("find-links", "").split():
        yield "find-links", _as_url(location)
    if _has_no_index(settings):
        return
    indexes = [("index-url", settings.get("index-url", PYPI_SIMPLE_ENDPOINT))]
    indexes += [("extra-index-url", url) for url in settings.get("extra-index-url", "").split()]
    for setting, index in indexes:
        page = f"{_as_url(index).rstrip('/')}/{project.lower()}/"
        yield setting, f"{page}index.html" if page.startswith("file:") else page


def _as_url(location: str) -> str:
    if "://" in location or location.startswith("file:"):
        return location
    return Path(location).expanduser().absolute().as_uri()


def _find_link(place: str, name: str, connection: transfer.Connection) -> str:
    """Return the URL of the file ``name`` at ``place``: its own URL, a folder or a web page."""
    if _file_name(place) == name:
        return place
    pages = [place]
    folder = Path(url2pathname(urlsplit(place).path)) if place.startswith("file:") else None
    if folder and folder.is_dir():
        if (folder / name).exists():
            return (folder / name).absolute().as_uri()
        pages = [page.absolute().as_uri() for page in sorted(folder.glob("*.htm*"))]
    for page in pages:
        url, html = transfer.get(page, connection)
        for link in RepositoryPage.from_html(html, url).links:
            if name in (link.text, _file_name(link.url)):
                return link.url.partition("#")[0]
    raise InputError(f"{name} is not listed.")


def _file_name(url: str) -> str:
    return unquote(url.partition("#")[0].partition("?")[0].rpartition("/")[2])


def _with_login(link: str, place: str) -> str:
    """Add the user and password of the URL ``place`` to ``link``, if both are on one server."""
    target, home = urlsplit(link), urlsplit(place)
    if (target.scheme, target.netloc.lower()) == (home.scheme, home.netloc.split("@")[-1].lower()):
        return target._replace(netloc=home.netloc).geturl()
    return link
