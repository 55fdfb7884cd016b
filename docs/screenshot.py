"""Makes the README's picture: python -m docs.screenshot"""

import shutil
import tempfile
from pathlib import Path

from tests.browser.lab import Lab, chromium, server

_DOCS = Path(__file__).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as info, chromium() as browser:
        lab = Lab(browser, info, size=(1500, 1500))
        shutil.copy(_DOCS.parent / "extension/examples/matmul.cu", lab.folder)
        lab.open("matmul.cu", factory="Porting Workbench")
        lab.command("application:toggle-left-area")
        style = ".pkw.pkw { padding: 10px; } .pkw .pkw-box { max-height: 284px; } .pkw .pkw-short { max-height: 70px; }"
        lab.page.add_style_tag(content=style)
        bench = lab.workbench()
        bench.settle("HIP and SYCL match the CUDA")
        bench.retype("sycl", "item.get_group(1)", "item.get_group(0)")
        bench.verify()
        bench.settle("SYCL differs from the CUDA")
        bench.line("cuda", "threadIdx.x").evaluate("line => line.scrollIntoView({block: 'start'})")
        bench.line("cuda", "threadIdx.x").hover()
        bench.root.screenshot(path=_DOCS / "workbench.png")


if __name__ == "__main__":
    main()
