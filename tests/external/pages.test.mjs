// The preview, the report and the gallery in a browser. SCREENSHOTS names a folder to keep pictures of them in.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BURST, fizgig, folder, program, withPage, write } from "./support.mjs";

const keep = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });

test("the preview follows saves and its controls", async (context) => {
  write("fx.toml", BURST);
  const server = spawn(program, ["serve", "fx.toml", "portal", "--port", "0", "--quiet"], { cwd: folder });
  context.after(() => server.kill());
  const [address] = await once(server.stdout, "data");
  await withPage(async (page) => {
    const shows = (options, frame = 5) => page.waitForFunction(
      (expected) => document.querySelector("canvas").getContext("2d").getImageData(0, 0, 71, 51).data.every((byte, index) => byte === expected[index]),
      [...fizgig(`render fx.toml --format raw -o - --frame ${frame} ${options}`.trim())],
    );
    await page.goto(address.toString().trim());
    await page.waitForFunction(() => document.querySelector("#place").value.startsWith("frame 9"));
    await page.locator("#scrub").fill("4");
    await shows("", 4);
    await page.click("#forward");
    await shows("");

    write("fx.toml", BURST.replace("gold", "lime"));
    await shows("");
    const good = await page.locator("canvas").screenshot();
    write("fx.toml", BURST.replace("speed", "sped"));
    await page.getByText("did you mean `speed`?").waitFor();
    assert.ok(good.equals(await page.locator("canvas").screenshot()));
    await keep(page, "mistake");
    write("fx.toml", BURST);
    await page.locator("#error").waitFor({ state: "hidden" });

    await page.selectOption("#backdrop", "white");
    await page.getByText("Solo").first().click();
    await shows("--background white --set layer.sparks.enabled=false");
    await page.getByLabel("sparks").check();
    await page.click("#reseed");
    await shows("--background white --seed 1");
    await page.selectOption("#zoom", "4");
    await page.waitForFunction(() => document.querySelector("canvas").clientWidth === 284);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("gif").click()]);
    assert.ok(readFileSync(await download.path()).equals(fizgig("render fx.toml -o - --background white --seed 1")));

    await page.selectOption("#zoom", "1");
    await page.selectOption("#backdrop", "");
    await page.selectOption("#preset", "portal");
    await page.getByText("vortex").waitFor();
    await page.waitForFunction(() => document.querySelector("canvas").width === 512);
    await keep(page, "preview");
  });
});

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
    assert.match(await page.locator(".frame:visible .stack .actual").evaluate((image) => getComputedStyle(image).clipPath), /40%/);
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
