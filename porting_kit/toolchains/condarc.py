"""Where conda-forge is to be fetched from, by the user's settings for conda, mamba and pixi."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import rattler
from rattler.exceptions import ConfigError

from porting_kit import settings
from porting_kit.errors import InputError

NAME = "conda-forge"
UPSTREAM = rattler.Channel(NAME).base_url.rstrip("/")

# A password with an unescaped / ? or # would be taken for a host and a path, and be shown as those.
_URL = re.compile(r"file://[^?#]+|https?://([^\s/?#]*@)?[^\s/?#@]+(/[^\s?#@]*)?")
_IN_ENVIRONMENT = ("channel_alias", "channels", "ssl_verify", "remote_read_timeout_secs", "remote_max_retries")


class Condarc(msgspec.Struct):
    """The keys that bear on a fetch, with conda's defaults."""

    channel_alias: str = ""
    channels: list[str] = []
    custom_channels: dict[str, str] = {}
    custom_multichannels: dict[str, list[str]] = {}
    mirrored_channels: dict[str, list[str]] = {}
    proxy_servers: dict[str, str | None] = {}
    ssl_verify: bool | str = True
    remote_read_timeout_secs: Annotated[float, msgspec.Meta(gt=0)] = 60
    remote_max_retries: Annotated[int, msgspec.Meta(ge=0)] = 3


@dataclass(frozen=True)
class Mirrors:
    """`urls` may hold credentials. `setting` is what named them, if anything did."""

    urls: tuple[str, ...]
    setting: str = ""


def read() -> Condarc:
    """Merged as conda does: maps key by key, and lists with the later file's items first."""
    merged: dict[str, Any] = {}
    for source in (*map(_read_file, _files()), _read_environment()):
        for key, value in source.items():
            earlier = merged.get(key)
            if isinstance(value, dict) and isinstance(earlier, dict):
                merged[key] = earlier | value
            elif isinstance(value, list) and isinstance(earlier, list):
                merged[key] = value + earlier
            elif value is not None:
                merged[key] = value
    try:
        return msgspec.convert(merged, Condarc, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"conda's settings cannot be used: {error}") from None


def mirrors(condarc: Condarc) -> Mirrors:
    if own := settings.conda_channel():
        return _checked([own], "PORTING_KIT_CONDA_CHANNEL")
    for setting, urls in _candidates(condarc):
        # Miniforge ships a list that starts with conda-forge itself, which must not hide a mirror set elsewhere.
        if urls and urls[0].rstrip("/") != UPSTREAM:
            return _checked([os.path.expandvars(url) for url in urls], setting)
    return Mirrors((UPSTREAM,))


def _candidates(condarc: Condarc) -> Iterator[tuple[str, list[str]]]:
    def under(location: str | None) -> list[str]:
        return [f"{location.rstrip('/')}/{NAME}"] if location else []

    yield "conda's custom_multichannels", [url for url in condarc.custom_multichannels.get(NAME, ()) if "/" in url]
    yield "conda's custom_channels", under(condarc.custom_channels.get(NAME))
    yield "conda's channel_alias", under(condarc.channel_alias)
    yield "conda's channels", [url for url in condarc.channels if url.rstrip("/").endswith(f"/{NAME}")]
    yield "mamba's mirrored_channels", condarc.mirrored_channels.get(NAME, [])
    for upstream, urls in _pixi_mirrors().items():
        if f"{UPSTREAM}/".startswith(prefix := f"{upstream.rstrip('/')}/"):
            yield "pixi's mirrors", [f"{url.rstrip('/')}/{UPSTREAM[len(prefix) :]}" for url in urls]


def _pixi_mirrors() -> dict[str, list[str]]:
    """The most specific first."""
    try:
        found = rattler.Config.load_from_default_locations("pixi").mirrors
    except ConfigError:  # its message quotes the file, which may hold a password
        raise InputError("pixi's config.toml cannot be read") from None
    return dict(sorted(found.items(), reverse=True))


def _checked(urls: list[str], setting: str) -> Mirrors:
    urls = [Path(url).expanduser().as_uri() if url.startswith(("/", "~")) else url.rstrip("/") for url in urls]
    if not all(map(_URL.fullmatch, urls)):
        raise InputError(
            f"{setting} must give an http, https or file URL, or an absolute path. "
            "Percent-encode any special character in a password"
        )
    return Mirrors(tuple(urls), setting)


def _files() -> Iterator[Path]:
    """conda's search path with mamba's additions, from the lowest precedence to the highest."""
    home, variable = Path.home(), os.environ.get
    root = variable("CONDA_ROOT") or (variable("CONDA_EXE") and Path(os.environ["CONDA_EXE"]).parent.parent)
    xdg = variable("XDG_CONFIG_HOME") and Path(os.environ["XDG_CONFIG_HOME"], "conda")

    def within(*folders: str | Path | None) -> list[Path]:
        names = ".condarc", "condarc", "condarc.d", ".mambarc"
        return [Path(folder, name) for folder in folders if folder for name in names]

    for path in (
        *within("/etc/conda", "/var/lib/conda", root, variable("MAMBA_ROOT_PREFIX")),
        *within(xdg, home / ".config/conda", home / ".conda"),
        *(home / ".condarc", home / ".mambarc"),
        *within(variable("CONDA_PREFIX") or sys.prefix),  # a hub starts kernels without activating their environment
        *(Path(os.environ[name]).expanduser() for name in ("CONDARC", "MAMBARC") if variable(name)),
    ):
        if os.access(path, os.R_OK):
            yield from sorted([*path.glob("*.yml"), *path.glob("*.yaml")]) if path.is_dir() else [path]


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=dict[str, Any] | None) or {}
    except msgspec.DecodeError:  # its message quotes the file, which may hold a password
        raise InputError(f"{path} is not a YAML mapping") from None


def _read_environment() -> dict[str, Any]:
    values = {key: value for key in _IN_ENVIRONMENT if (value := os.environ.get(f"CONDA_{key.upper()}"))}
    return values | {"channels": [channel.strip() for channel in values.get("channels", "").split(",")]}
