// Opens pages in a browser with the network off, and checks what every page must be.
// SCREENSHOTS=FOLDER also saves pictures.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const program = inProject("build/release/idemsim");

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-quic", "--disable-component-update", "--disable-sync"],
});

export const DESKTOP = [1280, "light"];
export const PHONE = [390, "dark"];

export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });

// `act` gets the page, and a function that checks its accessibility and its width as it is then.
export async function visit(path, name, act, looks = [DESKTOP, PHONE]) {
  for (const [width, colorScheme] of looks) {
    const context = await browser.newContext({ offline: true, colorScheme, viewport: { width, height: 860 } });
    const page = await context.newPage();
    const complaints = [];
    context.on("console", (message) => complaints.push(message.text()));
    context.on("weberror", (error) => complaints.push(error.error().message));
    context.on("request", (request) => /^(file|data|blob):/.test(request.url()) || complaints.push(request.url()));
    await page.goto(pathToFileURL(path).href);
    await act(page, async (moment, fullPage = false) => {
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${moment}-${width}.png`), fullPage });
      }
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run({resultTypes: ['violations']})");
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
      assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= width);
    });
    assert.deepEqual(complaints, []);
    await context.close();
  }
}
