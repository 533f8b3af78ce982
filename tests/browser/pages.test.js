// Works through each kind of page that the command line writes, at desktop and phone sizes.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { DESKTOP, browser, isInSight, program, visit } from "./browser.js";
import { assertSays, commandsIn, paste } from "./commands.js";

const folder = mkdtempSync(join(tmpdir(), "idemsim-pages-"));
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

const hashOf = (page) => page.evaluate(() => decodeURIComponent(location.hash));
const goBack = (page) =>
  page.evaluate(() => new Promise((done) => {
    addEventListener("popstate", () => done());
    history.back();
  }));

const report = write("report", "compare");
const sweep = write("sweep", "sweep", "steady-load", "--seeds", "2", "--set", "workload.count=600", "--vary",
  "strategy=redis-setnx,inbox,none,layered-fail-fast,inbox-gateway-key,outbox,redis-lease,claim-and-park");
const lessons = write("lessons", "learn");
const CELL = { name: /^DBL: double charge in crash-after-charge under db-unique-key, with a gateway/ };

test("the report leads with the answer", async () => {
  await visit(report, "report", async (page, inspect) => {
    const answers = page.locator(".answer .verdict");
    assert.equal(await answers.count(), 2);
    const firstScreen = page.viewportSize().width > 1000 ? ".answer > .command" : ".in-short";
    for (const part of await page.locator(firstScreen).all()) assert.ok(await isInSight(part));
    const database = await page.locator("[data-answer-for=database] > .facts").innerText();
    assert.match(database, /times out after 30s at the database\./);
    const gateway = await page.locator("[data-answer-for=gateway] > .facts").innerText();
    assert.doesNotMatch(gateway + database, /Redis|worlds|workloads|\d ways|\w:\w/);
    assert.match(await page.locator(".beyond").innerText(), /poison-pill.*dead-letter/);
    await inspect("answer");
  });
});

test("the report's answers are in its matrix, and are the fix of a red cell", async () => {
  await visit(report, "report", async (page) => {
    for (const charge of ["gateway", "database"]) {
      const answer = await page.locator(`[data-answer-for=${charge}] .verdict code`).innerText();
      const cell = (strategy) => page.locator(`[aria-label$="in crash-before-charge under ${strategy}, with a ${charge} charge"]`);
      assert.equal(await cell(answer).innerText(), "ok");
      await cell("redis-setnx").click();
      assert.ok((await page.locator("dialog [data-part=fix]").innerText()).includes(`Under ${answer} `));
      await goBack(page);
    }
  }, [DESKTOP]);
});

test("a cell of the report opens a story that has an address", async () => {
  await visit(report, "report", async (page, inspect) => {
    await page.getByRole("link", CELL).click();
    const story = page.locator("dialog");
    const state = () => story.locator("[data-part=state]").innerText();
    assert.equal(await hashOf(page), "#story=gateway/crash-after-charge/db-unique-key");
    assert.match(await story.innerText(), /Cause: The rollback removes the row[^]*The charge has no idempotency key[^]*Because A died[^]*Fix: Under [^]*idemsim run crash-after-charge --strategy db-unique-key/);
    assert.match(await state(), /0 charges/);
    await page.keyboard.press("ArrowRight");
    assert.match(await hashOf(page), /&step=2$/);

    // The pointer stays where it is, and must still reach the last step.
    const { x, y } = await story.locator("[data-part=next]").boundingBox();
    while (!/1 charge,/.test(await state())) await page.mouse.click(x + 9, y + 9);
    assert.match(await state(), /not yet committed by A/);
    for (let step = 0; step < 20; step++) await page.mouse.click(x + 9, y + 9);
    assert.match(await state(), /2 charges/);
    assert.ok(await isInSight(story.locator("[aria-current]")));
    await story.locator("[data-part=decisive]").click();
    assert.match(await story.locator("[aria-current]").innerText(), /rolls back A's transaction[^]*★ This removes the row/);
    await inspect("story");

    const position = await story.locator("[data-part=position]").innerText();
    await page.reload();
    assert.equal(await story.locator("[data-part=position]").innerText(), position);
    await story.getByRole("link", { name: "See that run" }).click();
    assert.match(await story.locator("[data-part=summary]").innerText(), /^SAFE/);
    await story.getByRole("button", { name: "Copy" }).first().click();
    await story.getByRole("button", { name: "Copied" }).waitFor();
    assert.ok(await isInSight(story.getByRole("button", { name: "Close" })));
    await goBack(page);
    assert.equal(await story.locator("[data-part=position]").innerText(), position);
    await page.keyboard.press("Escape");
    while (await hashOf(page)) await page.waitForTimeout(20);
    assert.equal(await story.isVisible(), false);
  });
});

test("the report's tables work by keyboard, on a phone and in print", async () => {
  await visit(report, "report", async (page, inspect) => {
    const matrix = page.locator(".matrix").first();
    assert.equal(await matrix.locator("a[tabindex='0']").count(), 1);
    await page.getByRole("link", CELL).focus();
    for (const key of ["ArrowDown", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    assert.equal(await hashOf(page), "#story=gateway/crash-before-charge/none");
    await goBack(page);
    assert.equal(await page.locator("dialog").isVisible(), false);

    await matrix.locator("a").last().focus();
    assert.ok(await isInSight(matrix.locator("tbody th").last()));
    await matrix.locator("tfoot").evaluate((foot) => foot.scrollIntoView({ block: "center" }));
    if (page.viewportSize().width > 500) assert.ok(await isInSight(matrix.locator("thead th").last()));
    await matrix.locator("a").last().evaluate((cell) => cell.scrollIntoView({ block: "end" }));
    assert.ok(await isInSight(matrix.locator("thead th").last()));
    const overflows = await matrix.evaluate(({ parentElement: box }) => box.scrollWidth > box.clientWidth + 1);
    assert.equal(await page.locator(".more:has(+ .scroll .matrix)").first().isVisible(), overflows);
    await inspect("matrix");

    await page.locator("details:has(.map) summary", { hasText: "redis-setnx" }).first().click();
    await page.getByRole("link", { name: /for crash before charge under redis-setnx, with a gateway/ }).click();
    assert.match(await page.locator("dialog").innerText(), /lost order[^]*Cause: [^]*Fix: Under safe-gateway-charge[^]*SET NX[^]*idemsim run baseline --strategy redis-setnx.*script=/);
    await inspect("window");
    await goBack(page);

    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 700, height: 1000 });
    const widest = await page.evaluate(() => Math.max(...[...document.querySelectorAll("table")].map((table) => table.getBoundingClientRect().right)));
    assert.ok(widest <= 700, `${widest}`);
  });
});

test("no table hides a column on a desktop", async () => {
  for (const path of [report, sweep]) {
    await visit(path, "tables", async (page) => {
      const tooWide = await page.locator("table").evaluateAll((tables) => {
        for (const table of tables) table.closest("details")?.setAttribute("open", "");
        return tables.filter((table) => table.offsetWidth > table.parentElement.offsetWidth + 1).map((table) => table.ariaLabel ?? table.parentElement.ariaLabel);
      });
      assert.deepEqual(tooWide, []);
    }, [DESKTOP]);
  }
});

test("the lessons keep their answers, their score and their place", async () => {
  await visit(lessons, "lessons", async (page, inspect) => {
    const choose = (question, letter) => page.locator(`[id='question-${question}'] [data-choice=${letter}]`).click();
    await choose("1.1", "a");
    await choose("7.2", "c");
    await page.reload();
    assert.match(await page.locator("[id='question-1.1'] [role=status]").innerText(), /Wrong/);
    assert.match(await page.locator("[id='question-7.2'] [role=status]").innerText(), /Right/);
    assert.match(await page.locator("#score").innerText(), /1 right of 2 answered[^]*Go on with question 1.2/);
    assert.ok(await isInSight(page.locator("[id='question-7.2'] button.right")));
    await inspect("answered");

    const other = await page.context().newPage();
    await other.goto(page.url());
    await page.locator("[id='question-1.2'] summary").click();
    const answer = await other.locator("[id='question-1.2']").getAttribute("data-answer");
    await other.locator(`[id='question-1.2'] [data-choice=${answer}]`).dispatchEvent("click");
    await other.locator("[id='question-2.1'] [data-choice=a]").click();
    await page.locator("#score", { hasText: "of 4 answered" }).waitFor();
    assert.match(await other.locator("[id='question-1.2'] [role=status]").innerText(), /without a prediction/);

    // Playwright dismisses a question unless it is told otherwise.
    await page.getByRole("button", { name: "Start again" }).click();
    assert.match(await page.locator("#score").innerText(), /of 4 answered/);
    page.once("dialog", (question) => question.accept());
    await page.getByRole("button", { name: "Start again" }).click();
    assert.equal(await page.locator("button.right, button.wrong").count(), 0);
  });
});

test("the arrow keys step only the story of the question that the reader is at", async () => {
  await visit(lessons, "lessons", async (page) => {
    const choice = (question) => page.locator(`[id='question-${question}'] [data-choice=a]`);
    await choice("1.1").click();
    await choice("1.2").evaluate((button) => {
      button.scrollIntoView({ block: "end" });
      button.focus();
    });
    await page.keyboard.press("ArrowRight");
    assert.equal(await hashOf(page), "");
    await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    assert.match(await hashOf(page), /^#story=1\.2\/.*&step=3$/);
    assert.ok(await isInSight(page.locator("[id='question-1.2'] [aria-current]").first()));
  });
});

test("a sweep's plots have every value and label, and none overlap", async () => {
  await visit(sweep, "sweep", async (page, inspect) => {
    const plot = page.locator("figure", { hasText: "Database operations" });
    const table = page.locator("table", { hasText: "Database operations" });
    const column = (await table.locator("thead th").allInnerTexts()).indexOf("Database operations");
    const rows = await table.locator("tbody tr").evaluateAll((all) => all.map(({ cells }) => [...cells].map(({ firstChild }) => firstChild.textContent)));
    assert.deepEqual(await plot.locator(".mark title").allTextContents(), rows.map((row) => `${row[0]}: ${row[column]}`));
    const boxes = await plot.locator("text").evaluateAll((all) => all.map((text) => text.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    assert.ok(!boxes.some((box) => boxes.some((other) => overlap(box, other))));
    await inspect("page", true);
  });
});

test("an explanation opens with its cause and a fix, and its steps can be read on a projector", async () => {
  const path = write("explain", "explain", "crash-before-charge", "--max-duration", "10m");
  await visit(path, "explain", async (page, inspect) => {
    for (const part of ["cause", "fix"]) assert.ok(await isInSight(page.locator(`[data-part=${part}]`)));
    await page.keyboard.press("ArrowRight");
    assert.equal(await hashOf(page), "#story=run&step=2");
    await inspect("page");
    await page.setViewportSize({ width: 1920, height: 1080 });
    assert.ok(await page.locator(".label").first().evaluate((label) => parseFloat(getComputedStyle(label).fontSize) >= 20));
  });
});

test("the arrow keys keep the current step on a low screen", async () => {
  await visit(write("steps", "run", "zombie-consumer"), "steps", async (page) => {
    await page.setViewportSize({ width: page.viewportSize().width, height: 500 });
    const steps = await page.locator("[data-part=steps] li").count();
    for (const key of [...Array(steps).fill("ArrowRight"), ...Array(steps).fill("ArrowLeft")]) {
      await page.keyboard.press(key);
      assert.ok(await isInSight(page.locator("[aria-current]")), await hashOf(page));
    }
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
    assert.deepEqual(await page.locator(".fix-card code").allInnerTexts(), [json.findings[0].fix.command]);
    const first = page.locator("[data-finding='1']");
    assert.ok((await first.innerText()).includes("2 | pcall(charge, record) -- <img src=x>"));
    assert.equal(await page.locator("img").count(), 0);
    await first.locator("[data-part=steps] li").last().click();
    assert.match(await first.locator("[data-part=state]").innerText(), /2 charges/);
    await inspect("page", true);
  });
  await visit(path, "commands", async (page) => {
    const home = emptyFolder();
    const replays = commandsIn(paste(await page.locator("[data-part=command] code").first().innerText(), home));
    assert.equal(replays.filter((replay) => replay.startsWith("idemsim run")).length, json.findings.length);
    writeFileSync(handler, json.findings[0].fix.source);
    for (const next of replays) assertSays(paste(next, home), next.startsWith("idemsim run") ? "VIOLATED" : "SAFE");
  }, [DESKTOP]);
});

const emptyFolder = () => mkdtempSync(join(folder, "reader-"));

// Each story's command prints the story's verdict, and the command of its fix prints SAFE.
async function replayStories(page, isChosen = () => true) {
  const stories = (await page.evaluate("shown.stories")).filter(({ command }) => command).filter(isChosen);
  assert.ok(stories.length > 0);
  for (const { id, summary, command } of stories) {
    const output = paste(command, folder);
    if (id.startsWith("window/")) assertSays(output, /was safe|result: safe/.test(summary) ? "SAFE" : "VIOLATED");
    else assertSays(output, summary);
  }
  for (const command of new Set(stories.map(({ fix }) => fix?.command).filter(Boolean))) assertSays(paste(command, folder), "SAFE");
}

test("the report's answer can be copied, and the copy passes the command that this prints", async () => {
  writeFileSync(join(folder, "application.yml"), "spring.kafka.consumer.max-poll-records: 7");
  const configured = write("configured", "compare", "baseline", "--strategy", "inbox", "--set", "charge=database", "--config", join(folder, "application.yml"));
  for (const path of [report, configured]) {
    await visit(path, "commands", async (page) => {
      const copies = await page.locator(".answer > .command code").allTextContents();
      assert.equal(copies.length, await page.locator(".answer").count());
      for (const copy of copies) {
        const home = emptyFolder();
        const [verify] = commandsIn(paste(copy, home));
        assertSays(paste(verify, home), "SAFE: mine ");
      }
      if (path === configured) assertSays(paste(await page.locator(".answer details .command code").textContent(), folder), "SAFE: inbox ");
    }, [DESKTOP]);
  }
});

test("the commands of the report's cells do what the cells say", async () => {
  await visit(report, "commands", async (page) => {
    await replayStories(page, ({ id }, place) => /^(window\/)?gateway\/.*(redis-setnx|safe-gateway-charge)(\/|$)/.test(id) || place % 40 === 0);
    const cells = (await page.evaluate("shown.stories")).filter(({ id }) => id.startsWith("window/"));
    assert.deepEqual(cells.filter(({ command }) => !command).map(({ id }) => id), []);
  }, [DESKTOP]);
});

test("the commands of the lessons and of a sweep do what those pages say", async () => {
  await visit(lessons, "commands", async (page) => {
    await replayStories(page);
    for (const command of await page.locator("#exercises ~ .card .command code").allTextContents()) {
      const home = emptyFolder();
      assertSays(paste(command, home), "run this command again");
      const marked = paste(command, home);
      assertSays(marked, "NOT YET");
      assertSays(paste(commandsIn(marked).at(-1), home), "VIOLATED");
    }
  }, [DESKTOP]);
  await visit(sweep, "commands", async (page) => {
    const commands = (await page.locator(".command code").textContent()).trim().split("\n");
    const verdicts = await page.locator("table").first().locator(".tag").evaluateAll((tags) => tags.map(({ classList }) => classList[1]));
    assert.equal(commands.length, verdicts.length);
    commands.forEach((command, point) => assertSays(paste(command, folder), verdicts[point].toUpperCase()));
  }, [DESKTOP]);
});

test("Copy works without the clipboard API", async () => {
  await visit(write("copy", "run", "baseline"), "copy", async (page) => {
    await page.evaluate(() => {
      delete Navigator.prototype.clipboard;
      document.body.append(document.createElement("textarea"));
    });
    await page.getByRole("button", { name: "Copy" }).click();
    await page.locator("textarea").press("Control+V");
    assert.equal(await page.locator("textarea").inputValue(), "idemsim run baseline");
  }, [DESKTOP]);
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
  }, [DESKTOP]);
});
