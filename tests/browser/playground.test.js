// Works through build/playground.html, which scripts/playground builds.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { DESKTOP, PHONE, browser, inProject, isInSight, program, visit } from "./browser.js";
import { assertSays, paste } from "./commands.js";

const folder = mkdtempSync(join(tmpdir(), "idemsim-playground-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const path = inProject("build/playground.html");
const native = (...words) => JSON.parse(spawnSync(program, [...words, "--format", "json"]).stdout.toString());

const ready = (page) => page.locator("#verify:enabled").waitFor();

function open(act, looks = [DESKTOP]) {
  return visit(path, "playground", async (page, inspect) => {
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 180_000));
    await ready(page);
    await act(page, inspect);
  }, looks);
}

async function type(page, text) {
  await page.locator(".cm-content").press("Control+A");
  await page.keyboard.insertText(text);
}
// The editor leaves a gap in place of the lines that have not been on the screen yet.
async function handlerIn(page) {
  const gap = page.locator(".cm-gap");
  if (await gap.count()) await gap.evaluateAll((gaps) => gaps.forEach((each) => each.scrollIntoView()));
  await gap.waitFor({ state: "detached" });
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}

async function verify(page) {
  await page.locator("#verify").click();
  return page.locator("#answer").innerText();
}

async function linkOf(page) {
  await page.locator("#share").click();
  await page.locator("#link").waitFor();
  return page.locator("#link").inputValue();
}

function linkWith(fields) {
  const shared = { format: 1, start: "", charge: "gateway", settings: [], action: { do: "run", name: "baseline" }, ...fields };
  return `file://${path}#try=${gzipSync(JSON.stringify(shared)).toString("base64url")}`;
}

// As another reader would, who has none of this browser's storage.
async function elsewhere(link, act) {
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 180_000));
  await page.goto(link);
  await act(page);
  await page.close();
}

test("it is one file of less than 6 MB", () => assert.ok(statSync(path).size < 6e6));

test("every shipped scenario has the native program's trace hash", async () => {
  const names = readdirSync(inProject("scenarios"), { recursive: true })
    .filter((file) => /^[^.]*\.json$/.test(file))
    .map((file) => basename(file, ".json"));
  assert.ok(names.length >= 50);
  await open(async (page) => {
    const hashes = await page.evaluate(async (names) => {
      const engine = new window.Engine();
      return (await Promise.all(names.map((name) => engine.ask({ do: "run", name })))).map((reply) => reply.trace_hash);
    }, names);
    assert.deepEqual(hashes, names.map((name) => native("run", name).trace_hash));
  });
});

test("the README's first attempt is verified, repaired and verified again, and a link shows the same", async () => {
  await open(async (page, inspect) => {
    const handler = await handlerIn(page);
    assert.ok(readFileSync(inProject("README.md"), "utf8").includes(handler.match(/^function handle.*?^end$/ms)[0]));
    assert.match(await verify(page), /^VIOLATED: mine can charge an order twice, and can stall/);
    const found = await page.locator("[data-part=summary]").allInnerTexts();
    assert.match(found[0], /charged a second time/);
    const copy = inProject("build/first-attempt.lua");
    writeFileSync(copy, handler);
    const expected = native("verify", copy, "--no-fixes").findings;
    assert.deepEqual(found, expected.map(({ summary }) => summary));

    const story = page.locator("[data-finding]", { hasText: "charged a second time" }).first();
    await story.locator("li.again").click();
    assert.equal((await page.locator(".marked-line").innerText()).trim(), "charge(record)");
    const position = await story.locator("[data-part=position]").innerText();
    await elsewhere(await linkOf(page), async (other) => {
      await other.locator("#answer").waitFor();
      assert.deepEqual(await other.locator("[data-part=summary]").allInnerTexts(), found);
      assert.ok((await other.locator("[data-part=position]").allInnerTexts()).includes(position));
    });
    await page.locator(".fix-card").waitFor();
    await inspect("finding");

    assert.match(await page.locator("[data-part=diff] .safe").first().innerText(), /^[+]/);
    await page.locator("[data-tool=apply]").click();
    assert.ok(await page.locator("#outdated").isVisible());
    const answer = await verify(page);
    assert.match(answer, /^SAFE/);
    writeFileSync(copy, await handlerIn(page));
    assert.equal(answer, native("verify", copy).summary.replace("first-attempt", "mine"));
    await inspect("safe");
  });
});

test("a fault that is added to a story changes its outcome, and the download replays", async () => {
  await open(async (page, inspect) => {
    await page.locator("#start").selectOption("redis-setnx");
    await page.locator("#scenario").selectOption("baseline");
    await page.locator("#run").click();
    const summary = page.locator("[data-part=summary]");
    assert.match(await summary.innerText(), /^SAFE/);
    await page.locator("[data-part=steps] li", { hasText: "SET NX" }).click();
    await page.getByRole("button", { name: "crashes" }).click();
    await summary.filter({ hasText: "lost without being charged" }).waitFor();
    await inspect("crash");

    const [download] = await Promise.all([page.waitForEvent("download"), page.locator("[data-tool=download]").click()]);
    assert.deepEqual(native("run", await download.path()).violations, ["lost-order"]);
    await elsewhere(await linkOf(page), async (other) => {
      assert.equal(await other.locator("[data-part=summary]").innerText(), await summary.innerText());
    });
    await page.getByRole("button", { name: "Undo" }).click();
    await page.getByRole("button", { name: "pauses" }).click();
    await page.locator("li.fault", { hasText: "pauses B for 6m" }).waitFor();
  }, [DESKTOP, PHONE]);
});

test("every starter can be run", async () => {
  await open(async (page) => {
    await page.locator("#scenario").selectOption("baseline");
    for (const name of await page.locator("#start option").allTextContents()) {
      await page.locator("#start").selectOption(name);
      await page.locator("#run").click();
      assert.match(await page.locator("[data-part=summary], #error:visible").innerText(), /^SAFE/, name);
      if (name === "exactly-once") assert.match(await page.locator("[data-part=steps]").innerText(), /commits B's transaction|commits A's transaction/);
    }
  });
});

test("a configuration is applied, and its secrets stay out of links and lasting storage", async () => {
  await open(async (page) => {
    await page.locator("#configuration summary").click();
    await page.locator("#config").fill("spring.datasource.password: SECRET\nspring.kafka.consumer:\n  group-id: SECRET\n  max-poll-records: 7");
    await page.locator("#run").click();
    await page.locator("[data-part=steps] li").first().click();
    await page.getByRole("button", { name: "crashes" }).click();
    await page.getByRole("button", { name: "Undo" }).waitFor();
    const link = await linkOf(page);
    const carried = gunzipSync(Buffer.from(/try=([^&]*)/.exec(link)[1], "base64url")).toString();
    assert.match(carried, /consumer.max.poll.records=7/);
    assert.doesNotMatch(carried + (await page.evaluate(() => JSON.stringify(localStorage))), /SECRET/);
    await elsewhere(link, (other) => other.locator("[data-part=summary]").waitFor());
    await page.reload();
    await ready(page);
    assert.match(await page.locator("#config").inputValue(), /SECRET/);
  });
});

test("a pasted configuration shows its hazards at once, and the advice for a placeholder can be followed", async () => {
  await open(async (page, inspect) => {
    await page.locator("#configuration summary").click();
    const config = "spring.kafka.consumer.max-poll-records: ${BATCH}";
    await page.locator("#config").fill(config);
    const advice = await page.locator("#config-error:visible").innerText();
    assert.doesNotMatch(advice, /--env-file/);
    await page.locator("#configuration summary").click();
    await page.locator("#verify").click();
    assert.ok(await isInSight(page.locator("#config-error:visible")));

    const flag = /--set \S+/.exec(advice)[0].replace("VALUE", "7");
    await page.locator("#flags").fill(flag);
    assert.match(await page.locator("#settings:visible").innerText(), /max.poll.records=7/);
    assert.match(await page.locator("#config-status").innerText(), /was read/);
    const file = join(folder, "hazards.yml");
    writeFileSync(file, config);
    assert.deepEqual(await page.locator("#hazards li").allInnerTexts(), native("config", file, ...flag.split(" ")).hazards);
    await inspect("configuration");
  }, [DESKTOP, PHONE]);
});

async function downloadTo(home, button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  await download.saveAs(join(home, download.suggestedFilename()));
}

test("the commands under a configuration, and under a link to it, give what the page shows", async () => {
  const config = "spring.kafka.consumer.group-id=pay\n#---\nspring.config.activate.on-profile=prod\nspring.kafka.consumer.max-poll-records=7";
  const repeatIn = async (page, home) => {
    await downloadTo(home, page.locator("#download"));
    const output = paste(`${await page.locator("#results > .command code").innerText()} --no-fixes --format json`, home);
    const { summary, findings } = JSON.parse(output);
    assert.equal(await page.locator("#answer").innerText(), summary);
    assert.deepEqual((await page.locator("[data-part=summary]").allInnerTexts()).sort(), findings.map((each) => each.summary).sort());
  };
  await open(async (page) => {
    await page.locator("#start").selectOption("safe-database-charge");
    await type(page, (await handlerIn(page)).replace(/^settings\{.*?^\}$/ms, ""));
    await page.locator("#configuration summary").click();
    await page.locator("#config-name").selectOption("application.properties");
    await page.locator("#config").fill(config);
    await page.locator("#profiles").fill("prod");
    await verify(page);
    const home = mkdtempSync(join(folder, "reader-"));
    writeFileSync(join(home, "application.properties"), config);
    await repeatIn(page, home);
    assert.match(await page.locator("#results > .command code").innerText(), /--config application.properties --profile prod/);

    const finding = page.locator("[data-finding]", { hasText: "caused by the settings" }).first();
    await downloadTo(home, finding.locator("[data-tool=download]"));
    assertSays(paste(await finding.locator("[data-part=command] code").innerText(), home), "VIOLATED");
    assert.match(await finding.locator("[data-part=fix]:visible").innerText(), /The settings to change: .*client.max_attempts=unlimited/);
    assertSays(paste(await page.locator(".fix-card .command code").last().innerText(), home), "SAFE: mine ");
    await elsewhere(await linkOf(page), async (other) => {
      assert.equal(await other.locator("#answer").innerText(), await page.locator("#answer").innerText());
      await repeatIn(other, mkdtempSync(join(folder, "reader-")));
    });
  });
});

test("an exercise is marked in the page", async () => {
  await open(async (page, inspect) => {
    await page.locator("#start").selectOption("check-then-insert");
    assert.match(await verify(page), /^NOT YET/);
    await inspect("exercise");
    await type(page, `function handle(record)
      local tx = db.begin()
      if tx:insert_if_absent("receipts", record.order_id) then charge(record, tx) end
      tx:commit()
    end`);
    // The reader has moved on by the time that the answer has been marked.
    await page.evaluate(() => {
      document.querySelector("#verify").click();
      Object.assign(document.querySelector("#start"), { value: "inbox" }).dispatchEvent(new Event("change"));
    });
    await page.locator("#answer", { hasText: "PASSED" }).waitFor();
    assert.deepEqual(await page.locator("#start option", { hasText: "✓" }).allTextContents(), ["check-then-insert ✓"]);
  });
});

test("a syntax error shows at its line, an endless loop and Cancel leave the page alive, and a reload loses no text", async () => {
  await open(async (page, inspect) => {
    const broken = "function handle(record)\n  charge(record record)\nend";
    await type(page, broken);
    assert.match(await page.locator(".cm-line:has(.cm-lintRange-error)").innerText(), /record record/);
    const typed = await handlerIn(page);
    await page.reload();
    await page.locator("#verify:enabled").click();
    assert.equal(await handlerIn(page), typed);
    assert.match(await page.locator("#error:visible").innerText(), /^mine.lua:2:/);
    await inspect("error");

    await type(page, "function handle(record)\n  while true do end\nend");
    await page.locator("#verify").click();
    await page.locator("#error", { hasText: "endless" }).waitFor();

    await page.locator("#start").selectOption("intent-reconciler");
    await page.locator("#verify").click();
    await page.locator("#status", { hasText: "Searching" }).waitFor();
    await page.locator("#cancel").click();
    await page.locator("#status", { hasText: "Cancelled" }).waitFor();
    assert.equal(await page.locator("#answer").count(), 0);
    await page.locator("#run").click();
    await page.locator("[data-part=summary]").waitFor();
  });
});

test("a result stays beside the handler that it was made with", async () => {
  await open(async (page) => {
    const summary = page.locator("[data-part=summary]");
    await page.locator("#start").selectOption("inbox-gateway-key");
    await page.locator("#scenario").selectOption("baseline");
    await page.locator("#run").click();
    await page.getByRole("button", { name: "crashes" }).click();
    await page.getByRole("button", { name: "Undo" }).waitFor();
    assert.match(await summary.innerText(), /^SAFE/);
    assert.ok(await page.locator("#outdated").isHidden());
    const { action } = await page.evaluate(() => JSON.parse(sessionStorage.getItem("idemsim-playground-1")));

    const twice = "function handle(record) charge(record) charge(record) end";
    await type(page, twice);
    await page.getByRole("button", { name: "pauses" }).click();
    await page.locator("li.fault", { hasText: "pauses" }).waitFor();
    await elsewhere(await linkOf(page), async (other) => {
      assert.match(await other.locator("[data-part=summary]").innerText(), /^VIOLATED/);
    });
    await page.reload();
    assert.match(await summary.innerText(), /^VIOLATED/);

    await elsewhere(linkWith({ handler: twice, action }), async (other) => {
      assert.doesNotMatch(await other.locator("#status", { hasText: "Done" }).innerText(), /SAFE/);
      assert.ok(await other.locator("#outdated").isVisible());
    });
  });
});

test("a finding with an added fault loses its heading, and a reload keeps its step", async () => {
  await open(async (page) => {
    await verify(page);
    const finding = page.locator("[data-finding]").first();
    await finding.locator("[data-part=steps] li").nth(1).click();
    await page.locator("[data-finding]").nth(1).locator("[data-part=steps] li").nth(2).click();
    await finding.getByRole("button", { name: "crashes" }).click();
    await finding.getByRole("button", { name: "Undo" }).waitFor();
    assert.ok(await finding.locator("h2").isHidden());
    await page.reload();
    assert.match(await page.locator("[data-part=position]").innerText(), /^Step 2 /);
    await elsewhere(await linkOf(page), async (other) => {
      assert.match(await other.locator("[data-part=position]").innerText(), /^Step 2 /);
    });
  });
});

test("the verdict, the warning that it is outdated, and an error appear on the screen", async () => {
  await open(async (page) => {
    await page.setViewportSize({ width: page.viewportSize().width, height: 600 });
    await page.locator("#start").selectOption("check-then-insert");
    for (let time = 0; time < 2; time++) {
      await verify(page);
      assert.ok(await isInSight(page.locator("#answer")));
      await page.locator(".command:visible").last().scrollIntoViewIfNeeded();
    }
    await type(page, "function handle(");
    await page.locator(".command:visible").last().scrollIntoViewIfNeeded();
    assert.ok(await isInSight(page.locator("#outdated")));

    await page.locator("[data-tool=length]").first().fill("long");
    await page.getByRole("button", { name: "pauses" }).first().click();
    assert.ok(await isInSight(page.locator("[role=alert]:visible")));
    await page.locator("#run").evaluate((button) => button.scrollIntoView());
    await page.locator("#run").click();
    assert.ok(await isInSight(page.locator("#error:visible")));
  }, [DESKTOP, PHONE]);
});

test("Undo never reaches back past a reload or a change of starter", async () => {
  await open(async (page) => {
    const mine = "function handle(record) end";
    await type(page, mine);
    await page.reload();
    await ready(page);
    await page.locator(".cm-content").press("Control+Z");
    assert.equal(await handlerIn(page), mine);
    await page.locator("#start").selectOption("inbox");
    await page.locator("#start").selectOption("first-attempt");
    await page.locator(".cm-content").press("Control+Z");
    assert.equal(await handlerIn(page), mine);
    await page.locator("#reset").click();
    await page.locator(".cm-content").press("Control+Z");
    assert.equal(await handlerIn(page), mine);
  });
});

test("a link replaces neither an answer nor a configuration, and its own handler is kept", async () => {
  await open(async (page, inspect) => {
    const [mine, theirs] = ["-- mine", "-- theirs"].map((comment) => `function handle(record) charge(record) end ${comment}`);
    await page.locator("#configuration summary").click();
    await page.locator("#config").fill("spring.kafka.consumer.max-poll-records: 7");
    await page.locator("#start").selectOption("check-then-insert");
    await type(page, mine);

    await page.goto(linkWith({ start: "check-then-insert", handler: theirs, charge: "database" }));
    await page.locator("[data-part=summary]").waitFor();
    assert.equal(await page.locator("#verify").innerText(), "Mark my answer");
    const ofTheLink = await page.locator("#start").inputValue();
    await page.locator("#start").selectOption("inbox");
    assert.ok(await page.locator("#set-aside").isVisible());
    await inspect("link");
    await page.locator("#forget-settings").click();
    assert.match(await page.locator("#settings:visible").innerText(), /max.poll.records=7/);

    await page.locator("#start").selectOption(ofTheLink);
    assert.equal(await handlerIn(page), theirs);
    await type(page, `${theirs}, edited`);
    await page.locator("#start").selectOption("check-then-insert");
    assert.equal(await handlerIn(page), mine);

    const later = await page.context().newPage();
    await later.goto(`file://${path}`);
    await ready(later);
    await later.locator("#start").selectOption(ofTheLink);
    assert.equal(await handlerIn(later), `${theirs}, edited`);
  });
});

test("neither a second tab nor Restore loses a draft", async () => {
  await open(async (page) => {
    const texts = ["first", "second"].map((tab) => `function handle(record) end -- ${tab}`);
    const second = await page.context().newPage();
    await second.goto(`file://${path}`);
    await ready(second);
    await type(page, texts[0]);
    while (!(await second.evaluate(() => JSON.stringify(localStorage))).includes("-- first")) await second.waitForTimeout(20);
    await type(second, texts[1]);
    await page.locator("#reset").click();
    await second.close();

    const later = await page.context().newPage();
    await later.goto(`file://${path}`);
    await ready(later);
    const kept = [];
    for (const name of await later.locator("optgroup[label*=drafts] option").allTextContents()) {
      await later.locator("#start").selectOption(name);
      kept.push(await handlerIn(later));
    }
    assert.deepEqual(kept.sort(), texts);
  });
});

test("what a link carries stays text, and a damaged link says so", async () => {
  const markup = "</script><img src=x onerror=alert(1)>";
  const handler = `function handle(record)\n  print("${markup}") charge(record) -- ${markup}\nend`;
  const scenario = JSON.stringify({ name: markup, group: { members: [markup] }, workload: { orders: [{ id: markup }] } });
  for (const action of [{ do: "verify" }, { do: "replay", scenario, order: markup }]) {
    await elsewhere(linkWith({ start: markup, handler, action }), async (page) => {
      await page.locator("[data-part=summary]").first().waitFor();
      assert.ok((await page.locator("#results").innerText()).includes(markup));
      assert.equal(await page.locator("#results img").count(), 0);
    });
  }
  await elsewhere(linkWith({ handler }).slice(0, -20), (page) => page.locator("#error", { hasText: "damaged" }).waitFor());
});
