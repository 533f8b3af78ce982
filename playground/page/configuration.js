// The panel of the pasted configuration, and of the settings that a link has brought.
/* global add */
import { Cancelled, quick } from "./engine.js";
import { field } from "./field.js";
import { tab } from "./storage.js";

/** @typedef {import("./engine.js").Reply} Reply */

export const CONFIGURATION_FIELDS = /** @type {const} */ (["config", "config-name", "profiles", "flags"]);

/** @param {{settings?: string[], warnings?: string[], hazards?: string[], error?: string}} read */
function show({ settings = [], warnings = [], hazards = [], error = "" }) {
  const hazardsFound = `${hazards.length} ${hazards.length === 1 ? "hazard" : "hazards"}`;
  const isTheFiles = settings.length > 0 && settings !== tab.linkSettings;
  field("config-status").textContent = isTheFiles ? `The file was read. Its settings and ${hazardsFound} are listed below.` : "";
  field("config-error").textContent = error;
  field("config-error").hidden = !error;
  field("hazards").replaceChildren();
  for (const line of [...warnings.map((warning) => `Warning: ${warning}`), ...hazards]) add(field("hazards"), "li", "", line);
  field("settings").textContent = settings.join("\n");
  field("config-read").hidden = settings.length === 0;
  field("config-risks").hidden = warnings.length + hazards.length === 0;
}

/**
 * Reads the pasted file, and shows in the panel what came of it.
 * @returns {Promise<{settings: string[], flags?: string[]}>} `flags` give the command line that file
 */
export async function readSettings() {
  const [text, file, profiles, flags] = CONFIGURATION_FIELDS.map((id) => field(id).value);
  if (!text.trim() || tab.configIsSetAside) {
    show({ settings: tab.linkSettings });
    return { settings: tab.linkSettings };
  }
  // The reader may have typed on while the engine was at work.
  const isCurrent = () => field("config").value === text && !tab.configIsSetAside;
  try {
    const reply = /** @type {Extract<Reply, {kind: "settings"}>} */ (await quick.ask({ do: "settings", file, profiles, flags }, { [file]: text }));
    if (isCurrent()) show(reply);
    return { settings: reply.settings, flags: reply.flags };
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    const { message } = /** @type {Error} */ (error);
    if (isCurrent()) show({ error: message + (message.includes(" --") ? "\nA flag goes into the field “Flags”." : "") });
    throw new RefusedConfiguration();
  }
}

/** The panel says why. */
export class RefusedConfiguration extends Error {}

export function revealTheRefusal() {
  field("configuration").setAttribute("open", "");
  field("config-error").scrollIntoView({ block: "nearest" });
}

let pendingPreview = 0;

/** Shows what the file gives, once the reader has stopped typing. */
export function previewSettings() {
  clearTimeout(pendingPreview);
  // The panel shows a refusal, and Cancel needs no message.
  pendingPreview = window.setTimeout(() => readSettings().catch(() => {}), 300);
}

export function showWhoseSettings() {
  field("set-aside").hidden = !tab.configIsSetAside;
  field("forget-settings").hidden = !tab.configIsSetAside && tab.linkSettings.length === 0;
}

export function forgetTheLinksSettings() {
  Object.assign(tab, { linkSettings: [], configIsSetAside: false });
  showWhoseSettings();
}
