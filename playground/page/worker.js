// Runs the engine, one request at a time. assemble.js puts Emscripten's createEngine before this.
/** @type {Promise<{FS: {writeFile: (name: string, text: string) => void}, callMain: (words: string[]) => void}>} */
let engine;

addEventListener("message", async ({ data: { wasm, request, files } }) => {
  if (wasm) {
    /** @param {string} line */
    const print = (line) => postMessage(JSON.parse(line));
    engine = Reflect.get(globalThis, "createEngine")({ wasmBinary: wasm, print });
    return;
  }
  try {
    const { FS, callMain } = await engine;
    for (const [name, text] of Object.entries({ ...files, "request.json": JSON.stringify(request) })) {
      FS.writeFile(name, text);
    }
    callMain(["request.json"]);
    postMessage({ kind: "done" });
  } catch (error) {
    postMessage({ kind: "crashed", message: `The simulator has stopped: ${error}` });
  }
});
