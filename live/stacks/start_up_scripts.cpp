#include "live/stacks/start_up_scripts.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace idemsim::live {
namespace {

// Python imports the first module of this name at its start, so this one goes on to the next.
constexpr std::string_view python_start_up_module = R"(import faulthandler, os, signal, sys

faulthandler.register(signal.SIGPWR, all_threads=True)
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
this_module = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this_module
)";

// No thread of Node waits for a call. What stands for a thread is a pending promise that a library
// has made, with the stack from that moment, to which V8 adds the functions that await it.
constexpr std::string_view node_start_up_script = R"js(const fs = require("fs");
const pending = new Map();
let isFollowing = false;

const fileOf = (site) => site.getFileName().replace(/^file:\/\//, "");
const isInALibrary = (site) => /^node:|\/node_modules\//.test(fileOf(site));
const lineFor = (site) => `  File "${fileOf(site)}", line ${site.getLineNumber()} in ${site.getFunctionName()}\n`;

function notePromise(promise) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 50 });
  const holder = {};
  Error.captureStackTrace(holder, notePromise);
  const sites = holder.stack.filter((site) => site.getFileName() && !fileOf(site).includes("promise_hooks"));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  if (!sites.every(isInALibrary) && isInALibrary(sites[0])) pending.set(promise, sites.map(lineFor).join(""));
}

function followPromisesIfAsked() {
  if (isFollowing || !fs.existsSync(`${__dirname}/follow-promises`)) return;
  isFollowing = true;
  require("v8").promiseHooks?.createHook({ init: notePromise, settled: (promise) => pending.delete(promise) });
}

followPromisesIfAsked();
process.on("SIGPWR", () => {
  const stacks = ["", ...new Set(pending.values())];
  if (isFollowing) fs.writeSync(2, stacks.map((stack) => `Promise (most recent call first):\n${stack}\n`).join(""));
  followPromisesIfAsked();
});
)js";

// An instance that is starting may be reading the file just now.
void write_unless_it_exists(const std::filesystem::path& path, std::string_view text) {
  if (!exists(path)) std::ofstream(path) << text;
}

}  // namespace

void add_start_up_scripts(const std::filesystem::path& folder, LaunchOptions& launch) {
  // A launcher in between may set these variables only if they are unset, and would then not.
  const std::string program = std::filesystem::path(launch.command.front()).filename();
  if (program.starts_with("python")) {
    write_unless_it_exists(folder / "sitecustomize.py", python_start_up_module);
    std::string& path = launch.variables["PYTHONPATH"];
    path.insert(0, folder.string() + (path.empty() ? "" : ":"));
  }
  if (program != "node" && program != "nodejs") return;

  // Under its permission model, Node could not read the script, and would not start.
  const auto restricts_node = [](const std::string& options) {
    return options.find("-permission") != std::string::npos;
  };
  std::string& options = launch.variables["NODE_OPTIONS"];
  if (restricts_node(options) || std::ranges::any_of(launch.command, restricts_node)) return;
  const std::string script = folder / "stacks.cjs";
  write_unless_it_exists(script, node_start_up_script);
  options += (std::ostringstream() << " --require " << std::quoted(script)).str();
}

void ask_node_to_follow_promises(const std::filesystem::path& folder) {
  write_unless_it_exists(folder / "follow-promises", "");
}

}  // namespace idemsim::live
