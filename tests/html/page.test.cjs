// The page of `report --format html`, in a real browser. Run it with .ci/html.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "loadlint-html-"));
/** @type {import("playwright-core").Browser} */
let browser;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  await browser?.close();
  fs.rmSync(scratch, { recursive: true });
});

/**
 * A section for each title, each of about `chars` characters.
 * @param {string[]} titles
 * @param {number} chars
 */
const prose = (titles, chars) => titles.map((title) => `## ${title}\n\n${"A rule.\n".repeat(chars / 8)}\n`).join("");

/** @param {string} name */
const skill = (name) => [`.claude/skills/${name}/SKILL.md`, `---\ndescription: ${"Does it. ".repeat(60)}\n---\nDo.\n`];

/**
 * Writes a project and the report on it, and gives the report's URL.
 * @param {string} name
 * @param {string[][]} files Pairs of a path and a text.
 */
function report(name, files) {
  const root = path.join(scratch, name);
  fs.mkdirSync(root);
  for (const [file, text] of files) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: scratch } };
  execFileSync("git", ["init", "--quiet"], options);
  const html = execFileSync(process.env.LOADLINT ?? "loadlint", ["report", "--format", "html", "--all"], options);
  fs.writeFileSync(`${root}.html`, html);
  return pathToFileURL(`${root}.html`).href;
}

const usual = report("usual", [
  ["CLAUDE.md", prose(["Build", "Style"], 8000)],
  [".gitignore", "CLAUDE.local.md\n"],
  ["CLAUDE.local.md", prose(["Mine"], 8000)],
  ["AGENTS.md", prose(["Build", "Style"], 8000)],
  ["api/AGENTS.md", prose(["Routes", "Errors"], 12000)],
  ["api/CLAUDE.md", prose(["Routes", "Errors", "Paging"], 24000)],
  ["web/CLAUDE.md", prose(["Forms", "Colours"], 4000)],
  ...["a", "b", "c", "d", "e", "f"].map(skill),
]);

/**
 * Runs `use` on the open page. Any request but the one for the page itself fails the test, and so does any message in
 * the console, where the browser reports what the policy blocks.
 * @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} use
 */
async function visit(url, options, use) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  const page = await context.newPage();
  /** @type {string[]} */
  const events = [];
  context.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(url);
  await use(page);
  await context.close();
  assert.deepEqual(events, [url]);
}

/** @param {Page} page */
const focused = (page) => page.evaluate(() => document.activeElement?.ariaLabel ?? "");

/** @param {Page} page */
const place = (page) => page.locator("[aria-current]:visible").innerText();

/** @param {Page} page */
const sidewaysScroll = (page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);

/**
 * The texts whose contrast with what lies behind them is below WCAG's 4.5, and how many were measured.
 * @param {Page} page
 */
function contrasts(page) {
  return page.evaluate(() => {
    const luminance = (/** @type {string} */ colour) => {
      const channels = (colour.match(/[\d.]+/g) ?? []).map((channel) => Number(channel) / 255);
      const [red, green, blue] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    /** @type {(element: Element) => string} */
    const background = (element) => {
      const colour = getComputedStyle(element).backgroundColor;
      return colour.startsWith("rgba") && element.parentElement ? background(element.parentElement) : colour;
    };
    const hasText = (/** @type {Element} */ element) =>
      element.checkVisibility() && [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const texts = [...document.body.querySelectorAll("*")].filter(hasText);
    const weak = texts.filter((element) => {
      const pair = [getComputedStyle(element).color, background(element)].map((colour) => luminance(colour) + 0.05);
      return Math.max(...pair) / Math.min(...pair) < 4.5;
    });
    return { measured: texts.length, weak: weak.map((element) => element.outerHTML) };
  });
}

test("the keyboard goes down to a lost section, back up, and to another profile", () =>
  visit(usual, {}, async (page) => {
    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    assert.match(await focused(page), /^At launch: [\d,]+ characters arrive/);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    assert.match(await focused(page), /^api\/CLAUDE.md: 39,99\d characters arrive and 32,0\d\d are lost \(cut at line/);
    await page.keyboard.press("Enter");
    await page.keyboard.press("End");
    assert.match(await focused(page), /^Paging: 0 characters arrive and 24,0\d\d are lost \(line 6,007\)$/);
    assert.equal(await page.locator(":focus").evaluate((row) => getComputedStyle(row).outlineStyle), "solid");
    assert.ok(await page.locator(".marker").isVisible());

    await page.keyboard.press("Escape");
    assert.match(await focused(page), /^api\/CLAUDE.md/);
    await page.keyboard.press("Escape");
    assert.equal(await place(page), "Everything");
    assert.match(await focused(page), /^On demand/);

    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("ArrowRight");
    assert.match(await page.locator(".headline:visible").innerText(), /no file is cut\.$/);
  }));

test("a click opens an area, and the trail leads back", () =>
  visit(usual, {}, async (page) => {
    await page.locator(".tile.demand").first().click();
    assert.equal(await place(page), "On demand");
    await page.getByRole("navigation").getByRole("button", { name: "Everything" }).click();
    assert.equal(await place(page), "Everything");
  }));

test("each area, and each striped part, is its share of the whole", () =>
  visit(usual, {}, async (page) => {
    const { drawn, given } = await page.evaluate(() => {
      const pixels = (/** @type {string} */ selector) =>
        [...document.querySelectorAll(selector)]
          .map((shape) => shape.getBoundingClientRect())
          .reduce((sum, box) => sum + box.width * box.height, 0);
      const maps = JSON.parse(document.getElementById("maps")?.textContent ?? "");
      /** @type {{kind: string, arrives: number, lost?: number}[]} */
      const groups = maps.panels[0].map((/** @type {number} */ index) => maps.groups[index]);
      const whole = groups.reduce((sum, group) => sum + group.arrives + (group.lost ?? 0), 0);
      return {
        drawn: groups.flatMap(({ kind }) =>
          [`.tile.${kind}`, `.tile.${kind} .lost`].map((it) => pixels(it) / pixels(".map")),
        ),
        given: groups.flatMap(({ arrives, lost = 0 }) => [(arrives + lost) / whole, lost / whole]),
      };
    });
    assert.equal(drawn.length, 8);
    for (const [index, share] of given.entries())
      assert.ok(Math.abs(drawn[index] - share) < 0.001, `${drawn} ${given}`);
  }));

test("a screen reader has a name for each control, table and picture", () =>
  visit(usual, {}, async (page) => {
    const tree = await page.locator("body").ariaSnapshot();
    assert.doesNotMatch(tree, /- (button|radio|img|table|navigation|group)(:|$| \[)/m);
    for (const role of ['radio "200k Claude Code" [checked]', 'img "Treemap of Everything', 'table "Lost text"']) {
      assert.ok(tree.includes(role), `${role} in ${tree}`);
    }
  }));

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  for (const forcedColors of /** @type {const} */ (["none", "active"])) {
    test(`text has contrast, and a loss has stripes and words: ${colorScheme}, forced colours ${forcedColors}`, () =>
      visit(usual, { colorScheme, forcedColors }, async (page) => {
        for (const choice of await page.getByRole("radio").all()) {
          await choice.check();
          const { measured, weak } = await contrasts(page);
          assert.deepEqual(weak, []);
          assert.ok(measured > 50);
        }
        const tile = page.locator(".tile:visible", { has: page.locator(".lost") });
        assert.match(await tile.innerText(), /[\d,]+ lost/);
        assert.match(await tile.locator(".lost").evaluate((it) => getComputedStyle(it).backgroundImage), /gradient/);
      }));
  }
}

test("without scripts, each profile has its headline and its largest files", () =>
  visit(usual, { javaScriptEnabled: false }, async (page) => {
    assert.equal(await page.getByRole("radio").count(), 0);
    assert.equal(await page.locator(".headline:visible").count(), 4);
    assert.match(await page.getByRole("table", { name: "On demand" }).first().innerText(), /api\/CLAUDE.md\s+39,99\d/);
  }));

test("paper gets light colours, the chosen profile and no controls", () =>
  visit(usual, { colorScheme: "dark" }, async (page) => {
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
    assert.deepEqual([await page.locator(".map:visible").count(), await page.getByRole("radio").count()], [1, 0]);
  }));

test("hostile and very long names stay text, and fit a narrow window", () => {
  const markup = `<!--<script>"'&amp;<img src=x onerror=console.log(1)>`;
  const long = Array(4).fill("w".repeat(200)).join("/");
  const url = report(`${markup}\u202e`, [
    ["AGENTS.md", "Hello.\n"],
    [`${markup}\u202e/CLAUDE.md`, prose([`\`</script>${markup}\``, "w".repeat(5000), "שלום \u202eabc"], 24000)],
    [`${long}/CLAUDE.md`, prose(["One"], 48000)],
    ...[`&amp;"'`, "w".repeat(200), "a", "b", "c"].map(skill),
  ]);
  return visit(url, { viewport: { width: 320, height: 640 } }, async (page) => {
    assert.equal(await page.title(), `What the model receives from ${markup}\\u{202e}`);
    for (const name of ["On demand", `${markup}\\u{202e}/CLAUDE.md`]) {
      await page.getByRole("button", { name }).click();
      assert.equal(await sidewaysScroll(page), 0);
    }
    const headings = await page.locator(".parts bdi").allTextContents();
    assert.deepEqual(headings, [`${"w".repeat(80)}…`, `</script>${markup}`, "שלום \\u{202e}abc"]);
    assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [2, 0]);
    assert.doesNotMatch(await page.locator("body").innerText(), /\u202e/);
  });
});

test("the policy stops a script that is added to the file", async () => {
  const page = await browser.newPage({ offline: true });
  const html = fs.readFileSync(new URL(usual), "utf8");
  await page.setContent(html.replace("<main>", "<script>document.title = 'ran'</script><main>"));
  assert.equal(await page.title(), "What the model receives from usual");
  await page.close();
});

test("a project with no files, or with one, gives a whole page", async () => {
  await visit(report("empty", []), {}, async (page) => {
    assert.match(await page.locator(".headline").innerText(), /^No instruction files/);
  });
  await visit(report("tiny", [["CLAUDE.md", "Be brief.\n"]]), {}, async (page) => {
    assert.match(await page.locator(".tile").innerText(), /^CLAUDE.md\s+9$/);
  });
});
