// `fizgig serve` in a browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BURST, fizgig, folder, keep, program, withPage, write } from "./support.mjs";

/** Calls `use` with the page of a server for these presets. */
async function withPreview(presets, use) {
  const server = spawn(program, ["serve", ...presets, "--port", "0", "--quiet"], { cwd: folder });
  try {
    const [address] = await once(server.stdout, "data");
    await withPage(async (page) => {
      await page.goto(address.toString().trim());
      await page.locator("canvas").waitFor();
      await use(page);
    });
  } finally {
    server.kill();
  }
}

/** Waits until the page shows what `render` makes of these arguments. */
function shows(page, words, frame = 5) {
  const expected = fizgig(["render", ...(Array.isArray(words) ? words : words.split(" ")), "--format", "raw", "-o", "-", "--frame", `${frame}`]);
  return page.waitForFunction((bytes) => {
    const canvas = document.querySelector("canvas");
    return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.join() === bytes;
  }, expected.join());
}

const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

test("the preview follows saves and its controls", () => {
  write("fx.toml", BURST);
  return withPreview(["fx.toml"], async (page) => {
    await page.waitForFunction(() => document.querySelector("#place").value.startsWith("frame 9"));
    await page.locator("#scrub").fill("4");
    await shows(page, "fx.toml", 4);
    await page.click("#forward");
    await shows(page, "fx.toml");

    write("good.toml", BURST.replace("gold", "lime"));
    write("fx.toml", BURST.replace("gold", "lime"));
    await shows(page, "good.toml");
    write("fx.toml", BURST.replace("speed", "sped"));
    await page.getByText("did you mean `speed`?").waitFor();
    await shows(page, "good.toml");
    await keep(page, "mistake");
    write("fx.toml", BURST);
    await page.locator("#error").waitFor({ state: "hidden" });

    await page.selectOption("#backdrop", "white");
    await page.locator("#seed").fill("-3");
    await page.locator("#seed").press("Enter");
    await page.getByText("a seed is a whole number from 0 to 4294967295, and `-3` is not").waitFor();
    await page.click("#reseed");
    await shows(page, "fx.toml --background white --seed 4");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("GIF").click()]);
    assert.ok(readFileSync(await download.path()).equals(fizgig("render fx.toml -o - --background white --seed 4")));

    await page.selectOption("#zoom", "16");
    await page.waitForFunction(() => document.querySelector("canvas").clientWidth === 71 * 16);
    const offCentre = await page.locator("#stage").evaluate((stage) => stage.scrollLeft + stage.clientWidth / 2 - stage.scrollWidth / 2);
    assert.ok(Math.abs(offCentre) <= 1, `${offCentre}`);
    await page.waitForURL(/zoom=16/);
    await page.reload();
    await shows(page, "fx.toml --background white --seed 4");
    assert.deepEqual([await page.inputValue("#zoom"), await page.textContent("#play")], ["16", "Play"]);
  });
});

test("layers go by name, and keep the focus and the space bar", () => {
  write("fx.toml", BURST);
  return withPreview(["fx.toml"], async (page) => {
    await page.locator("#scrub").fill("5");
    await page.getByLabel("show sparks").press("Space");
    await shows(page, "fx.toml --set layer.sparks.visible=false");
    write("fx.toml", BURST.replace("[[layer]]", `[[layer]]\ntype = "shape"\ncircle = 9\n[[layer]]`));
    await shows(page, "fx.toml --set layer.sparks.visible=false");
    assert.equal(await focused(page), "show sparks");
    await page.getByLabel("solo of puff").press("Space");
    await shows(page, "fx.toml --set layer.sparks.visible=false --set layer.1.visible=false");
    assert.deepEqual([await focused(page), await page.textContent("#play")], ["solo of puff", "Play"]);
  });
});

test("the list follows its folder, and no preset shows under another's name", () => {
  mkdirSync(join(folder, "fx"));
  write("fx/a.toml", BURST);
  return withPreview(["fx"], async (page) => {
    const lists = (names) => page.waitForFunction((text) => [...document.querySelector("#preset").options].map((option) => option.text).join() === text, names);
    await page.locator("#scrub").fill("5");
    write("fx/broken.toml", "canvas.sise = 1");
    write("fx/slow.toml", "canvas.background = 'red'");
    await lists("a,broken,slow");

    let release;
    const held = new Promise((resume) => (release = resume));
    await page.route(/frames.*slow/, (route) => held.then(() => route.continue()).catch(() => {}));
    await Promise.all([page.waitForRequest(/frames.*slow/), page.selectOption("#preset", "slow")]);
    await page.selectOption("#preset", "a");
    await shows(page, "fx/a.toml", 0);
    release();
    await page.click("#forward");
    await shows(page, "fx/a.toml", 1);

    await page.selectOption("#preset", "broken");
    await page.getByText("did you mean `size`?").waitFor();
    await page.locator("canvas").waitFor({ state: "hidden" });
    assert.equal(await page.getByText("sparks").count(), 0);

    await page.selectOption("#preset", "a");
    renameSync(join(folder, "fx/a.toml"), join(folder, "fx/z.toml"));
    rmSync(join(folder, "fx/slow.toml"));
    await lists("broken,z");
    await page.locator("canvas").waitFor();
    assert.equal(await page.inputValue("#preset"), "z.toml");
  });
});

test("variables, variants and clips have controls, and what was changed can be copied", () => {
  const vars = `vars = { big = 9, hue = "gray", heat = [[0, "gold"], [1, "red"]], art = "smoke" }\nvariants.art = ["smoke", "star"]`;
  const uses = [["size = 9", `size = "$big"`], [`"gray"`, `"$hue"`], [`["gold", "red"]`, `"$heat"`], [`"smoke"`, `"$art"`], ["fps = 10", "fps = 10, loop = true, outro = 1"]];
  write("fx.toml", vars + uses.reduce((text, [plain, named]) => text.replace(plain, named), BURST));
  return withPreview(["fx.toml", "rain"], async (page) => {
    const control = (label) => page.getByLabel(label, { exact: true });
    const copied = (button) => page.getByText(button).click().then(() => page.evaluate(() => navigator.clipboard.readText()));
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.locator("#scrub").fill("5");
    await page.selectOption("#variant", "star");
    await page.selectOption("#clip", "outro");
    await shows(page, "fx.toml --variant star --clip outro");
    await page.selectOption("#clip", "");

    for (const [label, value] of [["big", "15"], ["hue", "#2040ff"], ["heat, colour 2", "#00ff00"], ["heat, place 2", "0.5"]]) await control(label).fill(value);
    assert.equal(await copied("Copy TOML"), `big = 15\nhue = "#2040ff"\nheat = [[0, "gold"], [0.5, "#00ff00"]]\n`);
    const words = await copied("Copy --set");
    assert.equal(words, `--set vars.big=15 --set 'vars.hue="#2040ff"' --set 'vars.heat=[[0, "gold"], [0.5, "#00ff00"]]'`);
    const changed = ["fx.toml", "--variant", "star", ...words.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""))];
    await shows(page, changed);
    await page.waitForURL(/0\.5/);
    await page.reload();
    await shows(page, changed);
    for (const preset of ["rain", "fx"]) await page.selectOption("#preset", preset);
    await shows(page, changed, 0);
    await page.locator("#scrub").fill("5");
    await page.getByText("Reset").click();
    await shows(page, "fx.toml --variant star");
  });
});

test("every control is in reach, wide and narrow, light and dark", () =>
  withPreview(["burn-away", "toon-explosion"], async (page) => {
    await page.locator("#scrub").fill("20");
    for (const [width, colorScheme] of [[1280, "dark"], [1280, "light"], [360, "dark"], [360, "light"]]) {
      await page.setViewportSize({ width, height: 760 });
      await page.emulateMedia({ colorScheme });
      for (const button of await page.locator("button:enabled, select:visible, a").all()) await button.click({ trial: true });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      await page.evaluate(() => [document.documentElement, document.querySelector("aside")].forEach((part) => part.scrollTo(0, 0)));
      await keep(page, `preview-${width}-${colorScheme}`);
    }
  }));
