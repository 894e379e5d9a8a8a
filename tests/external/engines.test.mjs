// The loaders in the manual, and the example's page, in real engines.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BURST, fizgig, mostApart, withSite, write } from "./support.mjs";

const inProject = (path) => join(import.meta.dirname, "../..", path);
const library = (path) => ({ path: join(import.meta.dirname, "node_modules", path) });
const LOADERS = { content: [...readFileSync(inProject("docs/engines.md"), "utf8").matchAll(/```js\n([^]*?)```/g)].map((block) => block[1]).join("\n") };

write("burst.toml", BURST);
write("bolt.toml", `
canvas = { size = [72, 52], duration = 0.5, fps = 8, loop = true, intro = true, outro = true, anchor = [20, 40] }
vars.hue = "red"
variants.hue = ["red", "lime"]
layer = [{ type = "particles", position = [30, 20], rate = 20, lifetime = 0.4, speed = 40, texture = "star", color = "$hue", blend = "add" }]
`);
const ANIMATIONS = ["red", "lime"].flatMap((variant) => ["intro", "loop", "outro"].map((clip) => ({ name: `bolt-${variant}-${clip}`, variant, clip })));
const SHEETS = [
  { sheet: "whole", layout: "--pack --padding 1", ground: "#000000" },
  { sheet: "paged", layout: "--pack --padding 1 --max-page 72 --premultiplied", ground: "#808080" },
];
for (const { sheet, layout } of SHEETS) fizgig(`render bolt.toml burst.toml --format sheet -o ${sheet}.png ${layout}`);

/** Checks what an engine drew of each animation, and whether it loops. */
function assertDrawn(drawn, ground) {
  for (const [nth, { name, variant, clip }] of ANIMATIONS.entries()) {
    const expected = fizgig(`render bolt.toml --variant ${variant} --clip ${clip} --background ${ground} --format raw -o -`);
    assert.ok(mostApart(Buffer.from(drawn[nth].bytes), expected) <= 2, name);
    assert.deepEqual([drawn[nth].loops, drawn[nth].fps], [clip === "loop", 8], name);
  }
}

test("PixiJS plays each clip of an atlas, and holds two sheets side by side", () =>
  withSite(async (page) => {
    const warnings = [];
    page.on("console", (message) => message.text().includes("Cache") && warnings.push(message.text()));
    await page.addScriptTag(library("pixi.js/dist/pixi.min.js"));
    await page.addScriptTag(LOADERS);
    for (const { sheet, layout, ground } of SHEETS) {
      const drawn = await page.evaluate(async ([sheet, premultiplied, ground, animations]) => {
        const app = new PIXI.Application();
        await app.init({ width: 72, height: 52, background: ground, preserveDrawingBuffer: true });
        const spriteOf = await loadSheet(`${sheet}.json`, premultiplied ? { alphaMode: "premultiplied-alpha" } : undefined);
        return animations.map(({ name }) => {
          app.stage.removeChildren();
          const sprite = app.stage.addChild(spriteOf(name));
          sprite.position.set(20, 40);
          const bytes = sprite.textures.flatMap((_, frame) => {
            sprite.gotoAndStop(frame);
            app.render();
            const context = new OffscreenCanvas(72, 52).getContext("2d");
            context.drawImage(app.canvas, 0, 0);
            return [...context.getImageData(0, 0, 72, 52).data];
          });
          return { bytes, loops: sprite.loop, fps: sprite.animationSpeed * 60 };
        });
      }, [sheet, layout.includes("premultiplied"), ground, ANIMATIONS]);
      assertDrawn(drawn, ground);
    }
    assert.deepEqual(warnings, []);
  }));

for (const phaser of ["phaser", "phaser4"]) {
  test(`${phaser} plays each clip of an atlas`, () =>
    withSite(async (page) => {
      await page.addScriptTag(library(`${phaser}/dist/phaser.min.js`));
      await page.addScriptTag(LOADERS);
      for (const { sheet, layout, ground } of SHEETS) {
        const drawn = await page.evaluate(([sheet, premultiplied, ground, animations]) => new Promise((done) => {
          const scene = {
            preload() {
              preloadSheet(this, sheet);
            },
            async create() {
              if (premultiplied) usePremultiplied(this, sheet);
              createAnimations(this, sheet);
              const [sprite, all] = [this.add.sprite(20, 40, sheet), []];
              for (const animation of animations.map(({ name }) => this.anims.get(name))) {
                const bytes = [];
                for (const frame of animation.frames) {
                  sprite.anims.setCurrentFrame(frame);
                  const context = new OffscreenCanvas(72, 52).getContext("2d");
                  context.drawImage(await new Promise((shot) => this.renderer.snapshot(shot)), 0, 0);
                  bytes.push(...context.getImageData(0, 0, 72, 52).data);
                }
                all.push({ bytes, loops: animation.repeat === -1, fps: animation.frameRate });
              }
              done(all);
            },
          };
          window.game = new Phaser.Game({ type: Phaser.WEBGL, width: 72, height: 52, backgroundColor: ground, scene });
        }), [sheet, layout.includes("premultiplied"), ground, ANIMATIONS]);
        assertDrawn(drawn, ground);
      }
    }));
}

test("the example's page plays its atlas from the cast to the impact", () =>
  withSite(async (page) => {
    fizgig(["render", inProject("examples/spells/bolt.toml"), "--format", "sheet", "--pack", "-o", "bolt.png"]);
    await page.route("**/pixi.min.js", (route) => route.fulfill(library("pixi.js/dist/pixi.min.js")));
    await page.route("**/index.html", (route) => route.fulfill({ path: inProject("examples/spells/index.html") }));
    await page.goto(new URL("index.html", page.url()).href);
    await page.waitForFunction(() => document.title.endsWith("has landed"));
  }));
