// For Node. Starts Python as a page does, and writes the bytecode of each module that it took beside the source.

import { loadPyodide } from "./pyodide.mjs";

const python = await loadPyodide({
  indexURL: process.cwd(),
  lockFileContents: { info: { abi_version: process.argv[2] }, packages: {} },
  env: { PYTHONPATH: "/library" },
  fsInit(system) {
    system.mkdir("/library");
    system.mount(system.filesystems.NODEFS, { root: "library" }, "/library");
  },
});

python.runPython(`
import sys, scenarist.web.export.host, scenarist.runtime.engines.browser
from py_compile import PycInvalidationMode, compile

for module in list(sys.modules.values()):
    origin = str(getattr(getattr(module, "__spec__", None), "origin", None))
    if origin.startswith("/library/"):
        compile(origin, origin + "c", doraise=True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
`);
