"""The Jupyter server's part of the workbench, which reads and saves files with no kernel.

It is a package of its own, so that a server starts without importing the kit.
"""

import asyncio
import json
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import ApiPath, to_os_path, url_path_join
from tornado import web


class FilesHandler(APIHandler):
    # A program's headers may lie outside the server's root, so this takes the right to run code.
    auth_resource = "kernels"
    # Open views ask all the time, which must not keep an idle server from being culled.
    _track_activity = False

    @web.authenticated
    @authorized("execute")  # type: ignore[untyped-decorator]
    async def post(self, folder: str) -> None:
        path = Path(to_os_path(ApiPath(folder), self.kernel_manager.root_dir))
        self.finish(json.dumps(await asyncio.to_thread(_answer, self.get_json_body() or {}, path)))


def _answer(request: dict[str, Any], folder: Path) -> dict[str, Any]:
    from porting_kit.workbench import file_requests

    return file_requests.answer(request, folder)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    route = url_path_join(server.web_app.settings["base_url"], "porting-kit/files/?(.*)")
    server.web_app.add_handlers(".*$", [(route, FilesHandler)])
