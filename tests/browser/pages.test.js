// Opens each kind of page in Chromium with the network off. SCREENSHOTS=FOLDER also saves pictures.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const program = fileURLToPath(new URL("../../build/release/idemsim", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "idemsim-pages-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-quic", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function write(name, ...command) {
  const path = join(folder, `${name}.html`);
  const { status, stderr } = spawnSync(program, [...command, "--out", path]);
  assert.ok(status === 0 || status === 1, `${stderr}`);
  return path;
}

async function visit(path, name, act, looks = [[1280, "light"], [390, "dark"]]) {
  if (process.env.SCREENSHOTS) looks = [...looks, [1280, "dark"], [390, "light"]];
  for (const [width, colorScheme] of looks) {
    const page = await browser.newPage({ offline: true, colorScheme, viewport: { width, height: 860 } });
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
    await page.goto(pathToFileURL(path).href);
    await page.evaluate(axe.source);
    await act(page, async (moment, fullPage = true) => {
      const { violations } = await page.evaluate("axe.run({resultTypes: ['violations']})");
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
      assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= width);
      if (!process.env.SCREENSHOTS) return;
      const picture = `${name}-${moment}-${width}-${colorScheme}.png`;
      await page.screenshot({ path: join(process.env.SCREENSHOTS, picture), fullPage });
    });
    assert.deepEqual(complaints, []);
    await page.close();
  }
}

test("a cell of the report opens a story that can be stepped through", async () => {
  await visit(write("report", "compare"), "report", async (page, inspect) => {
    await page.locator("summary", { hasText: "redis-setnx" }).first().click();
    await inspect("page");
    const row = page.locator(".matrix tr", { hasText: "crash-after-charge" }).first();
    await row.locator("button").nth(1).click();
    const story = page.locator("dialog");
    const state = () => story.locator("[data-part=state]").innerText();
    assert.match(await story.innerText(), /idemsim run crash-after-charge --strategy db-unique-key/);
    assert.match(await state(), /0 charges/);
    while (!/1 charge,/.test(await state())) await story.locator("[data-part=next]").click();
    assert.match(await state(), /not yet committed by A/);
    await inspect("story", false);
    await story.locator("[data-part=back]").click();
    assert.match(await state(), /0 charges/);
    for (let step = 0; step < 40; step++) await page.keyboard.press("ArrowRight");
    assert.match(await state(), /2 charges/);
    await page.keyboard.press("Escape");
    assert.equal(await story.isVisible(), false);
  });
});

test("a lesson answers a prediction", async () => {
  await visit(write("lessons", "learn"), "lessons", async (page, inspect) => {
    await page.locator("[data-choice=a]").first().click();
    assert.match(await page.getByRole("status").first().innerText(), /Wrong/);
    await inspect("page", false);
  });
});

test("a sweep is plotted", async () => {
  const vary = ["--vary", "consumer.max.poll.records=1,100,300,500", "--seeds", "2"];
  await visit(write("sweep", "sweep", "poll-interval-overrun", ...vary), "sweep", async (page, inspect) => {
    assert.ok((await page.locator("figure svg").count()) > 1);
    await inspect("page");
  });
});

test("a verification shows what its JSON says, with a story for each finding", async () => {
  const handler = join(folder, "mine.lua");
  writeFileSync(handler, "function handle(record)\n  pcall(charge, record) -- <img src=x>\nend\n");
  const command = ["verify", handler, "--faults", "crash", "--max-duration", "1m"];
  const store = join(folder, "verify.db");
  const path = write("verify", ...command, "--db", store);
  const json = JSON.parse(execFileSync(program, ["report", store, "--format", "json"]).toString());
  await visit(path, "verify", async (page, inspect) => {
    assert.equal(await page.locator("#answer").innerText(), json.summary);
    assert.deepEqual(await page.locator("[data-part=summary]").allInnerTexts(), json.findings.map(({ summary }) => summary));
    assert.deepEqual(await page.locator("#assumptions li").allInnerTexts(), json.assumptions);
    assert.equal(await page.locator("#fix code").innerText(), json.findings[0].fix.command);
    const first = page.locator("[data-finding='1']");
    assert.ok((await first.innerText()).includes("2 | pcall(charge, record) -- <img src=x>"));
    assert.equal(await page.locator("img").count(), 0);
    await first.locator("[data-part=steps] li").last().click();
    assert.match(await first.locator("[data-part=state]").innerText(), /2 charges/);
    await inspect("page");
  });
});

test("names stay text", async () => {
  const id = "</script><img src=x onerror=alert(1)> \"'| 订单";
  const scenario = join(folder, "names.json");
  const script = [{ when: { after: "charge" }, do: "crash" }];
  writeFileSync(scenario, JSON.stringify({ name: id, workload: { orders: [{ id }] }, script }));
  await visit(write("run", "run", scenario), "run", async (page, inspect) => {
    assert.ok((await page.locator("[data-part=summary]").innerText()).includes(id));
    assert.equal(await page.locator("img").count(), 0);
    await inspect("page");
  });
});
