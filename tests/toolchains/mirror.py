"""A conda channel and a package index on loopback, with tiny packages, that misbehave on request."""

import asyncio
import base64
import contextlib
import hashlib
import io
import json
import random
import ssl
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from rattler.index import index_fs

PADDING = random.Random(0).randbytes(20_000)  # so that half a package is more than its headers


def add_package(channel: Path, name, version="1", build="0", depends=()):
    """It installs share/NAME, which holds its version."""
    files = {f"share/{name}": version.encode(), f"share/{name}.padding": PADDING}
    paths = [
        {"_path": path, "path_type": "hardlink", "sha256": hashlib.sha256(data).hexdigest(), "size_in_bytes": len(data)}
        for path, data in files.items()
    ]
    index = {"name": name, "version": version, "build": build, "build_number": 0, "depends": depends}
    info = {"index": index | {"subdir": "linux-64"}, "paths": {"paths": paths, "paths_version": 1}}
    info = {f"info/{key}.json": json.dumps(value).encode() for key, value in info.items()}
    (channel / "linux-64").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(channel / f"linux-64/{name}-{version}-{build}.conda", "w") as package:
        package.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        package.writestr(f"pkg-{name}-{version}-{build}.tar.zst", _tar_zst(files))
        package.writestr(f"info-{name}-{version}-{build}.tar.zst", _tar_zst(info))


def _tar_zst(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    # A Zstandard frame with a window of 128 KB and one raw block (RFC 8878).
    return b"\x28\xb5\x2f\xfd\x00\x38" + (archive.tell() << 3 | 1).to_bytes(3, "little") + archive.getvalue()


def write_index(channel: Path, sharded=False):
    async def write():
        await index_fs(channel, write_zst=False, write_shards=sharded, force=True)

    asyncio.run(write())


def add_wheel(index: Path, name):
    """Laid out as Intel's are: headers and libraries as data, and no module."""
    files = {
        f"{name}-1.data/data/include/{name}.h": "header",
        f"{name}-1.data/data/lib/lib{name}.so": "library",
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    link_wheel(index, name, "1")
    with zipfile.ZipFile(index / name / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def link_wheel(index: Path, name, version):
    (index / name).mkdir(parents=True)
    (index / name / "index.html").write_text(f'<!DOCTYPE html><a href="{name}-{version}-py3-none-any.whl">it</a>')


def files_with(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


class Mirror(ThreadingHTTPServer):
    """Serves `root`. `faults` has, by the name of a file, what befalls each of the next requests for it.

    A fault is an HTTP status, "mute" (no answer), "stall" or "cut" (after half of the file), or "drip".
    """

    def __init__(self, root: Path, tls: ssl.SSLContext | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.root, self.faults, self.requests, self.login = root, {}, [], None
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.closing = threading.Event()
        self.before_fault = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()

    def count(self, name):
        return sum(path.endswith(name) for path in self.requests)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        mirror = self.server
        mirror.requests.append(self.path)
        path = mirror.root / urlsplit(self.path).path.lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        faults = mirror.faults.get(path.name)
        fault = faults.pop(0) if faults and self.command == "GET" else None
        if fault:
            mirror.before_fault()
        if mirror.login and self.headers["Authorization"] != f"Basic {base64.b64encode(mirror.login).decode()}":
            self.send_error(401)
        elif isinstance(fault, int) or not path.is_file():
            self.send_error(fault or 404)
        elif fault == "mute":
            mirror.closing.wait()
        else:
            with contextlib.suppress(ConnectionError):
                self._send(path, fault)

    do_HEAD = do_GET

    def _send(self, path, fault):
        data = path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if path.suffix == ".html" else "application/octet-stream")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if fault == "drip":
            step = len(data) // 20 + 1
            for start in range(0, len(data), step):
                self.wfile.write(data[start : start + step])
                self.server.closing.wait(0.2)
        elif self.command == "GET":
            self.wfile.write(data[: len(data) // 2] if fault else data)
        if fault == "stall":
            self.server.closing.wait()
