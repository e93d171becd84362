// Starts Python from the parts that the page has unpacked, and passes calls to `host.py`.

const text = (bytes) => new TextDecoder().decode(bytes);
const imported = (bytes) => import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));

function install(library, system, folder) {
  let start = library.indexOf("\n".charCodeAt(0)) + 1;
  for (const [name, size] of JSON.parse(text(library.subarray(0, start)))) {
    system.mkdirTree(`${folder}/${name}`.replace(/\/[^/]*$/, ""));
    system.writeFile(`${folder}/${name}`, library.subarray(start, (start += size)), { canOwn: true });
  }
}

async function startPython(parts, abi) {
  // A page that is a file cannot start a worker as a module, and Pyodide refuses one that can import scripts.
  globalThis.importScripts = undefined;
  // Its zip file of modules stays empty, since `install` lays them out.
  globalThis.fetch = async (url) =>
    new Response(parts[String(url).split("/").at(-1)], { headers: { "content-type": "application/wasm" } });
  // Pyodide would only warn of this failure, and then wait for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  const failed = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (...given) => instantiate(...given).catch((problem) => new Promise(() => reject(problem)));
  });
  const [loader, core] = await Promise.all([imported(parts["pyodide.mjs"]), imported(parts["pyodide.asm.mjs"])]);
  const started = loader.loadPyodide({
    indexURL: "file:///",
    createPyodideModule: core.default,
    lockFileContents: { info: { abi_version: abi }, packages: {} },
    fsInit: (system) => install(new Uint8Array(parts.library), system, "/library"),
    env: { PYTHONPATH: "/library" },
  });
  return Promise.race([failed, started]);
}

// Gives a function that calls the game's exports by their place. A trap gives nothing.
function instantiateGame(code, memory, stretch) {
  const buffer = stretch.getBuffer();
  const base = buffer.data.byteOffset;
  buffer.release();
  const { exports } = new WebAssembly.Instance(code, { host: { memory, base } });
  return (place, ...given) => {
    try {
      return exports[place](...given.map(BigInt));
    } catch (problem) {
      if (!(problem instanceof WebAssembly.RuntimeError)) throw problem;
    }
  };
}

async function startHost({ parts, abi }) {
  const [python, code] = await Promise.all([startPython(parts, abi), WebAssembly.compile(parts["game.wasm"])]);
  python.registerJsModule("game_in_browser", { instantiate: (stretch) => instantiateGame(code, python._module.memory, stretch) });
  // Each full collection would hold a click up, and play leaves few circles to collect.
  python.runPython("import gc; gc.set_threshold(100_000)");
  const tell = (news, words) => postMessage({ news, words });
  return python.pyimport("scenarist.web.export.host").Host(text(parts["game.json"]), text(parts.settings), tell, "browser");
}

onmessage = ({ data }) => {
  const started = startHost(data);
  onmessage = async ({ data: { id, method, given } }) => {
    try {
      postMessage({ id, reply: (await started).call(method, given) });
    } catch (problem) {
      postMessage({ id, failure: String(problem?.message ?? problem) });
    }
  };
};
