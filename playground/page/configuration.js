// The panel of the pasted configuration, and of the settings that a link has brought.
import { quick } from "./engine.js";
import { field } from "./field.js";
import { tab } from "./storage.js";

/** @returns {Promise<string[]>} */
export async function readSettings() {
  const [text, file, profiles] = ["config", "config-name", "profiles"].map((id) => field(id).value);
  field("settings").hidden = true;
  const usesTheConfig = text.trim() && !tab.configIsSetAside;
  const reply = usesTheConfig ? await quick.ask({ do: "settings", file, profiles }, { [file]: text }) : undefined;
  const { settings, warnings } = reply?.kind === "settings" ? reply : { settings: tab.linkSettings, warnings: [] };
  field("settings").textContent = [...warnings.map((warning) => `warning: ${warning}`), ...settings].join("\n");
  field("settings").hidden = settings.length === 0;
  return settings;
}

export function showWhoseSettings() {
  field("set-aside").hidden = !tab.configIsSetAside;
  field("forget-settings").hidden = !tab.configIsSetAside && tab.linkSettings.length === 0;
}

export function forgetTheLinksSettings() {
  Object.assign(tab, { linkSettings: [], configIsSetAside: false });
  showWhoseSettings();
}
