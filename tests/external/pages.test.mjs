// The report and the gallery in a browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BURST, fizgig, folder, keep, program, withPage, write } from "./support.mjs";

test("a report lays pictures of two sizes over each other", () => {
  write("grown.toml", BURST);
  fizgig("test grown.toml --update");
  write("grown.toml", BURST.replace("[71, 51]", "[142, 51]"));
  fizgig("test grown.toml --report grown", 1);
  return withPage(async (page) => {
    await page.goto(`file://${folder}/grown/index.html`);
    await page.locator(".scrub").fill("1");
    const boxes = () => Promise.all(["expected", "actual"].map((side) => page.locator(`.frame:visible .stack .${side}`).boundingBox()));
    const [expected, actual] = await boxes();
    assert.ok(Math.abs(2 * expected.width - actual.width) < 1 && Math.abs(expected.x - actual.x - actual.width / 4) < 2);
    assert.equal(await page.locator(".frame:visible .difference").evaluate((image) => image.naturalWidth), 142);
    await keep(page, "resized");
    await page.getByLabel("Stretch to one size").check();
    assert.deepEqual(...(await boxes()));
  });
});

for (const [nth, options] of ["png", "sheet --pack --max-page 64", "sheet --trim --godot --max-page 100"].entries()) {
  test(`a gallery of ${options} links every file, and plays`, () => {
    write("fx.toml", BURST);
    fizgig(`render fx.toml -o gallery${nth}/ --gallery --format ${options}`);
    return withPage(async (page) => {
      // A page on disk may not read back what it has drawn.
      await page.route("http://localhost/*", (route) => route.fulfill({ path: join(folder, `gallery${nth}`, new URL(route.request().url()).pathname) }));
      await page.goto("http://localhost/index.html");
      const files = readdirSync(join(folder, `gallery${nth}`)).filter((file) => !["index.html", ".fizgig"].includes(file));
      assert.ok(files.length > 2);
      assert.deepEqual((await page.locator("nav a").evaluateAll((links) => links.map((link) => link.getAttribute("href").slice(2)))).sort(), files.sort());
      for (const frame of [1, 9]) {
        fizgig(`render fx.toml --frame ${frame} -o still.png ${options === "png" ? "" : "--background transparent"}`.trim());
        await page.evaluate(async (png) => {
          const context = new OffscreenCanvas(71, 51).getContext("2d");
          context.drawImage(await createImageBitmap(new Blob([new Uint8Array(png)])), 0, 0);
          window.expected = context.getImageData(0, 0, 71, 51).data.join();
        }, [...readFileSync(join(folder, "still.png"))]);
        await page.waitForFunction(() => document.querySelector("canvas").getContext("2d").getImageData(0, 0, 71, 51).data.join() === window.expected);
      }
    });
  });
}

test("a report and a gallery show their pictures, and names as text", () => {
  const name = `<i>a&"b' #1`;
  write(`${name}.toml`, BURST);
  fizgig(["test", `${name}.toml`, "warp", "--update", "--all-frames"]);
  write(`${name}.toml`, BURST.replace("size = 9", "size = 12"));
  fizgig(["test", `${name}.toml`, "warp", "--report", "report"], 1);
  fizgig(["render", `${name}.toml`, "--gallery"]);
  return withPage(async (page) => {
    const imagesLoaded = () => page.waitForFunction(() => document.images.length > 0 && [...document.images].every((image) => image.naturalWidth === 71));
    await page.goto(`file://${folder}/report/index.html`);
    await imagesLoaded();
    assert.deepEqual(await page.locator("h2").allTextContents(), [`failed${name}.toml`, "passedwarp"]);
    for (const [control, value] of [["scrub", "7"], ["zoom", "2"], ["swipe", "40"]]) await page.locator(`.${control}`).fill(value);
    assert.equal(await page.locator(".frame:visible").getAttribute("data-number"), "7");
    assert.match(await page.locator(".frame:visible .stack > :last-child").evaluate((image) => getComputedStyle(image).clipPath), /40%/);
    await keep(page, "report");
    // The command that it offers is right, quotes and all.
    const accept = spawn("sh", ["-c", (await page.locator(".accept").textContent()).replace("fizgig", program)], { cwd: folder });
    await once(accept, "exit");
    fizgig(["test", `${name}.toml`]);

    await page.goto(`file://${folder}/out/index.html`);
    await imagesLoaded();
    assert.equal(await page.locator("figcaption").textContent(), name);
  });
});
