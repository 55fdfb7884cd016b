"""Installs conda-forge's packages with rattler, through the user's mirror if there is one."""

import asyncio
import base64
import contextlib
import os
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

import rattler
from rattler.exceptions import InstallerError
from rattler.networking import middleware

from porting_kit.errors import ToolchainError
from porting_kit.toolchains import condarc

T = TypeVar("T")
OnProgress = Callable[[int, int], None]

_POLL_SECONDS = 0.25


class Interrupted(ToolchainError):
    """A transfer stalled or broke off. rattler retries a request, but not a package that has begun to arrive."""


def install(packages: Sequence[str], prefix: Path, downloads: Path, alone: bool, on_progress: OnProgress) -> None:
    """Packages that are whole in `downloads` are not fetched again. `alone` leaves out what they depend on."""
    config = condarc.read()
    mirrors = condarc.mirrors(config)
    try:
        asyncio.run(_install(packages, prefix, downloads, alone, on_progress, config, mirrors))
    except Exception as error:  # rattler's errors share no base class
        kind = Interrupted if isinstance(error, Interrupted) else ToolchainError
        origin = f"\nThe mirror is {' or '.join(mirrors.urls)}, from {mirrors.setting}." if mirrors.setting else ""
        raise kind(str(error).replace(f"{condarc.UPSTREAM}/", f"{condarc.NAME}/") + origin) from None


async def _install(
    packages: Sequence[str],
    prefix: Path,
    downloads: Path,
    alone: bool,
    on_progress: OnProgress,
    config: condarc.Condarc,
    mirrors: condarc.Mirrors,
) -> None:
    # rattler knows a mirror by conda-forge's own URL, so no credential gets into the files that it writes.
    channel = mirrors.urls[0] if mirrors.urls[0].startswith("file:") else condarc.UPSTREAM
    client, patience = _client(config, mirrors), config.remote_read_timeout_secs
    shutil.rmtree(index := downloads / "repodata", ignore_errors=True)  # it may be another mirror's
    gateway = rattler.Gateway(cache_dir=index, client=client)
    # Ahead of the solver, so that its time is not taken for a stall.
    query = gateway.query([channel], [rattler.Subdir.current(), "noarch"], packages)
    await _unless_stalled(query, lambda: _bytes_in(index), patience)
    records = await rattler.solve([channel], packages, gateway, virtual_packages=rattler.VirtualPackage.detect())
    if alone:
        records = [record for record in records if any(rattler.MatchSpec(spec).matches(record) for spec in packages)]
    reporter = _Reporter(records, on_progress)  # type: ignore[abstract]  # each callback is optional
    cache = rattler.PackageCache.new_layered([downloads / "packages"], validation_mode=rattler.ValidationMode.full())
    try:
        work = rattler.install(records, prefix, client=client, reporter=reporter, package_cache=cache)
        await _unless_stalled(work, reporter.bytes_while_waiting, patience)
    except InstallerError as error:
        if reporter.has_partial_download():
            raise Interrupted(str(error)) from None
        raise


def _client(config: condarc.Condarc, mirrors: condarc.Mirrors) -> rattler.Client:
    # rattler reads its proxies and certificates from the environment.
    for scheme in ("http", "https"):
        if proxy := config.proxy_servers.get(scheme):
            os.environ.setdefault(f"{scheme}_proxy", os.path.expandvars(proxy))
    if isinstance(config.ssl_verify, str):
        certificates = Path(os.path.expandvars(config.ssl_verify)).expanduser()
        if certificates.exists():
            os.environ["SSL_CERT_DIR" if certificates.is_dir() else "SSL_CERT_FILE"] = str(certificates)

    def authorization(host: str, path: str) -> dict[str, str] | None:
        """The mirror middleware drops the user and password of a mirror's URL."""
        for mirror in map(urlsplit, mirrors.urls):
            if mirror.username is not None and mirror.hostname == host and path.startswith(f"{mirror.path}/"):
                login = f"{unquote(mirror.username)}:{unquote(mirror.password or '')}"
                return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
        return None

    return rattler.Client(
        [
            middleware.RetryMiddleware(config.remote_max_retries),  # outermost, so that a retry may take another mirror
            middleware.MirrorMiddleware({f"{condarc.UPSTREAM}/": [f"{url}/" for url in mirrors.urls]}),
            middleware.AddHeadersMiddleware(authorization),
            middleware.AuthenticationMiddleware(),
        ]
    )


async def _unless_stalled(work: Awaitable[T], received: Callable[[], int | None], seconds: float) -> T:
    """`received` counts bytes, and is None while none are awaited.

    rattler's own time-out is a deadline for a whole request, and so would end a large download on a slow link.
    """
    task = asyncio.ensure_future(work)
    before, idle = None, 0.0
    while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
        now = received()
        before, idle = now, idle + _POLL_SECONDS if now is not None and now == before else 0
        if idle >= seconds:
            raise Interrupted(f"the connection stalled: nothing arrived for {seconds:g} s")
    return task.result()


def _bytes_in(folder: Path) -> int:
    """rattler reports no progress on an index, but writes it to disk as it arrives."""
    total = 0
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


class _Reporter(rattler.InstallerReporter):
    """Called on rattler's threads. A package is known by the number of its operation."""

    def __init__(self, records: Sequence[rattler.RepoDataRecord], on_progress: OnProgress) -> None:
        self._size_by_name = {record.name.normalized: record.size or 0 for record in records}
        self._on_progress = on_progress
        self._sizes: dict[int, int] = {}
        self._received: dict[int, int] = {}
        self._downloading: set[int] = set()

    def bytes_while_waiting(self) -> int | None:
        return sum(self._received.copy().values()) if self._downloading else None

    def has_partial_download(self) -> bool:
        return any(self._received.get(package) for package in self._downloading.copy())

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self._sizes[operation] = self._size_by_name.get(package_name, 0)
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        self._downloading.add(cache_entry)
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._report(download_idx, progress)

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self._downloading.discard(cache_entry)
        self._report(cache_entry, self._sizes[cache_entry])

    def _report(self, package: int, received: int) -> None:
        self._received[package] = received
        self._on_progress(sum(self._received.copy().values()), sum(self._size_by_name.values()))
