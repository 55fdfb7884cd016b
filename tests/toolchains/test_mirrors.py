"""Which mirror of conda-forge is chosen, and that a fetch goes through it and keeps its credentials secret."""

import os
import shutil
import ssl
import subprocess
import sys
from dataclasses import replace

import pytest

from porting_kit.errors import InputError, ToolchainError
from porting_kit.monitor import Monitor
from porting_kit.toolchains import condarc, store
from porting_kit.toolchains.cache import PACKAGE
from tests.toolchains.mirror import Mirror, files_with, write_index

A, B = "https://a.invalid", "https://b.invalid"
MINIFORGE = f"mirrored_channels: {{conda-forge: [{condarc.UPSTREAM}, {B}/conda-forge]}}"
PIXI = f'[mirrors]\n"{condarc.UPSTREAM}" = ["{A}/conda-forge"]'


def configure(home, monkeypatch, given):
    """Keys in capitals are variables, and the others are files."""
    for name, text in given.items():
        if name.isupper():
            monkeypatch.setenv(name, text.replace("~", str(home)))
        else:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)


def installed(prefix):
    return sorted(path.name for path in (prefix / "share").iterdir() if not path.suffix)


@pytest.mark.parametrize(
    "given",
    [
        {".condarc": f"channel_alias: {A}/\nchannels:\nunknown_key: 1"},
        {".condarc": f"channel_alias: {B}\ncustom_channels: {{conda-forge: {A}}}"},
        {".condarc": f"custom_multichannels: {{conda-forge: [{A}/conda-forge]}}"},
        {".condarc": f"channels: [defaults, {B}/bioconda, {A}/conda-forge/]"},
        {".condarc": "channel_alias: https://${SITE}", "SITE": "a.invalid"},
        {".condarc": f"channel_alias: {B}", "CONDA_CHANNEL_ALIAS": A},
        {".condarc": "", "CONDA_CHANNELS": f"defaults, {A}/conda-forge"},
        {".condarc": f"channel_alias: {A}", ".config/conda/condarc": f"channel_alias: {B}"},
        {".condarc": f"channel_alias: {B}", "site.yml": f"channel_alias: {A}", "CONDARC": "~/site.yml"},
        {".condarc": f"channel_alias: {B}", "env/.condarc": f"channel_alias: {A}", "CONDA_PREFIX": "~/env"},
        {"base/condarc.d/site.yaml": f"channel_alias: {A}", "CONDA_EXE": "~/base/bin/conda"},
        {".condarc": f"custom_channels: {{x: {B}}}", ".conda/condarc": f"custom_channels: {{conda-forge: {A}}}"},
        {".mambarc": f"mirrored_channels: {{conda-forge: [{A}/conda-forge]}}"},
        {".pixi/config.toml": PIXI, ".condarc": MINIFORGE},
        {".pixi/config.toml": PIXI.replace("/conda-forge", "")},
        {".condarc": f"custom_channels: {{conda-forge: {B}}}", "PORTING_KIT_CONDA_CHANNEL": f"{A}/conda-forge"},
    ],
)
def test_the_mirror_is_the_one_that_conda_would_take(home, monkeypatch, given):
    configure(home, monkeypatch, given)
    assert condarc.mirrors(condarc.read()).urls == (f"{A}/conda-forge",)


def test_other_channels_are_not_taken_for_conda_forge(home):
    (home / ".condarc").write_text(f"channels: [conda-forge, {A}/main]\ncustom_channels: {{bioconda: {A}}}")
    assert condarc.mirrors(condarc.read()).urls == (condarc.UPSTREAM,)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({".condarc": "channel_alias: [https://me:secret@a.invalid"}, ".condarc"),
        ({".condarc": "channel_alias: [https://me:secret@a.invalid]"}, "channel_alias"),
        ({".pixi/config.toml": 'mirrors = "https://me:secret@a.invalid'}, "config.toml"),
        ({"PORTING_KIT_CONDA_CHANNEL": "me:secret@a.invalid/conda-forge"}, "PORTING_KIT_CONDA_CHANNEL"),
        ({"CONDA_CHANNEL_ALIAS": "https://me:12/secret@a.invalid"}, "channel_alias"),
        ({"CONDA_REMOTE_READ_TIMEOUT_SECS": "soon"}, "remote_read_timeout_secs"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(home, monkeypatch, given, named):
    configure(home, monkeypatch, given)
    with pytest.raises(InputError, match=named) as raised:
        condarc.mirrors(condarc.read())
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("sharded", [False, True])
def test_a_fetch_goes_through_the_mirror_of_condarc(mirror, home, small, sharded):
    write_index(mirror.root / "conda-forge", sharded)
    (home / ".condarc").write_text(f"channel_alias: {mirror.url}")
    assert installed(store.ensure(small, Monitor())) == ["base", "small"]
    assert bool(mirror.count("linux-64/repodata.json")) != sharded


def test_a_folder_is_a_mirror(mirror, small, monkeypatch):
    copy = shutil.copytree(mirror.root / "conda-forge", mirror.root / "a copy")
    monkeypatch.setenv("PORTING_KIT_CONDA_CHANNEL", str(copy))
    assert installed(store.ensure(replace(small, alone=True), Monitor())) == ["small"]
    assert not mirror.requests


def test_the_next_mirror_takes_over_from_one_that_is_down(mirror, home, small):
    with Mirror(mirror.root) as down:
        down.faults = {name: [503] * 99 for name in ("repodata_shards.msgpack.zst", "repodata.json")}
        urls = f"{down.url}/conda-forge, {mirror.url}/conda-forge"
        (home / ".mambarc").write_text(f"mirrored_channels: {{conda-forge: [{urls}]}}")
        assert installed(store.ensure(small, Monitor())) == ["base", "small"]
        assert down.requests


def test_the_proxy_of_condarc_is_used(mirror, home, small):
    with Mirror(home) as unreachable:
        (home / ".condarc").write_text(f"channel_alias: {unreachable.url}\nproxy_servers: {{http: {mirror.url}}}")
        assert installed(store.ensure(small, Monitor())) == ["base", "small"]
        assert not unreachable.requests


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_sites_own_certificate_is_trusted_only_if_condarc_names_it(mirror, home, small, monkeypatch):
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out site.pem -subj /CN=site"
    )
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(["openssl", *request.split(), *extensions.split()], cwd=home, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(home / "site.pem", home / "key.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror(mirror.root, tls) as site:
        (home / ".condarc").write_text(f"channel_alias: {site.url}\nremote_max_retries: 0")
        with pytest.raises(ToolchainError, match="certificate"):
            store.ensure(small, Monitor())
        monkeypatch.setenv("CONDA_SSL_VERIFY", str(home / "site.pem"))
        assert installed(store.ensure(small, Monitor())) == ["base", "small"]


def test_a_login_may_come_from_netrc(channel, home, small):
    channel.login = b"me:secret"
    (home / ".netrc").write_text("machine 127.0.0.1 login me password secret\n")
    assert installed(store.ensure(small, Monitor())) == ["base", "small"]


@pytest.mark.parametrize("missing", ["repodata.json", "small-1-0.conda"])
def test_credentials_reach_the_mirror_and_no_message_or_file(mirror, folder, small, monkeypatch, missing):
    shutil.copytree(mirror.root / "conda-forge", mirror.root / "api/t/secret-token/conda-forge")
    url = f"http://secret-user:secret%2Fword@{mirror.host}/api/t/secret-token/conda-forge"
    monkeypatch.setenv("PORTING_KIT_CONDA_CHANNEL", url)
    mirror.login, mirror.faults, seen = b"secret-user:secret/word", {missing: [403]}, []
    with pytest.raises(ToolchainError, match="403") as raised:
        store.ensure(replace(small, alone=True), Monitor(seen.append))
    assert f"http://***@{mirror.host}/api/t/***/conda-forge, from PORTING_KIT_CONDA_CHANNEL" in str(raised.value)
    assert "secret" not in f"{raised.value} {seen}" and not files_with("secret", folder)
    assert installed(store.ensure(small, Monitor())) == ["base", "small"]
    assert not files_with("secret", folder)


def test_the_installer_runs_without_the_rest_of_the_kit(channel, folder):
    """As it must when the kit's own build fetches Node."""
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-P",
        PACKAGE / "toolchains/installer.py",
        folder / "a/.done",
        "base",
    ]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True, check=True)
    assert installed(folder / "a") == ["base"]
    assert "porting_kit.toolchains.conda" in done.stderr and "porting_kit.api" not in done.stderr
