// Each output in the programs that people open it with.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { parse } from "smol-toml";
import { BURST, fizgig, folder, mostApart, program, run, withSite, write } from "./support.mjs";

write("fx.toml", BURST);
const raw = (options) => fizgig(`render fx.toml --format raw -o - ${options}`);
const LAYOUTS = ["--columns 4", "--pack --padding 1 --extrude 1", "--crop --trim", "--pack --premultiplied"];
const library = (path) => ({ path: join(import.meta.dirname, "node_modules", path) });

test("Chromium decodes and plays GIF, APNG and WebP", () =>
  withSite(async (page) => {
    for (const [extension, type, tolerance] of [["gif", "gif", 40], ["apng", "png", 0], ["webp", "webp", 0]]) {
      fizgig(`render fx.toml -o fx.${extension}`);
      const { bytes, microseconds, repeats } = await page.evaluate(async ([extension, type]) => {
        const decoder = new ImageDecoder({ data: await (await fetch(`fx.${extension}`)).arrayBuffer(), type: `image/${type}` });
        await Promise.all([decoder.tracks.ready, decoder.completed]);
        const context = new OffscreenCanvas(71, 51).getContext("2d");
        const all = { bytes: [], microseconds: 0, repeats: decoder.tracks.selectedTrack.repetitionCount === Infinity };
        for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
          const { image } = await decoder.decode({ frameIndex });
          context.drawImage(image, 0, 0);
          all.bytes.push(...context.getImageData(0, 0, 71, 51).data);
          all.microseconds += image.duration;
        }
        return all;
      }, [extension, type]);
      assert.ok(mostApart(bytes, raw("-q")) <= tolerance, extension);
      assert.deepEqual([microseconds, repeats], [1e6, true]);

      await page.setContent(`<img src="fx.${extension}">`);
      const first = await page.locator("img").screenshot();
      for (let looks = 0; first.equals(await page.locator("img").screenshot()); looks++) assert.ok(looks < 50, `${extension} stands still`);
    }
  }));

test("Chromium plays fast APNG and WebP at their true speed", () =>
  withSite(async (page) => {
    for (const [extension, type] of [["apng", "png"], ["webp", "webp"]]) {
      for (const fps of [60, 77, 100, 144]) {
        fizgig(`render fx.toml -o fast${fps}.${extension} --fps ${fps}`);
        const delays = await page.evaluate(async ([file, type]) => {
          const decoder = new ImageDecoder({ data: await (await fetch(file)).arrayBuffer(), type: `image/${type}` });
          await Promise.all([decoder.tracks.ready, decoder.completed]);
          const frames = Array.from({ length: decoder.tracks.selectedTrack.frameCount }, (_, frameIndex) => decoder.decode({ frameIndex }));
          return (await Promise.all(frames)).map(({ image }) => image.duration);
        }, [`fast${fps}.${extension}`, type]);
        assert.ok(Math.min(...delays) > 10_000, `${extension} at ${fps} fps`);
        assert.equal(delays.reduce((a, b) => a + b), 1e6, `${extension} at ${fps} fps`);
      }
    }
  }));

test("PixiJS 8 draws each frame of a sheet as it was rendered", () =>
  withSite(async (page) => {
    await page.addScriptTag(library("pixi.js/dist/pixi.min.js"));
    for (const [index, layout] of LAYOUTS.entries()) {
      fizgig(`render fx.toml --format sheet -o pixi${index}.png ${layout}`);
      const premultiplied = layout.includes("premultiplied");
      const bytes = await page.evaluate(async ([name, premultiplied]) => {
        const app = new PIXI.Application();
        await app.init({ width: 71, height: 51, background: premultiplied ? "gray" : "black", preserveDrawingBuffer: true });
        const data = premultiplied ? { textureOptions: { alphaMode: "premultiplied-alpha" } } : {};
        const sheet = await PIXI.Assets.load({ src: `${name}.json`, data });
        const sprite = app.stage.addChild(new PIXI.AnimatedSprite({ textures: sheet.animations[name], updateAnchor: true }));
        sprite.position.set(35, 25);
        return sprite.textures.flatMap((_, frame) => {
          sprite.gotoAndStop(frame);
          app.render();
          const context = new OffscreenCanvas(71, 51).getContext("2d");
          context.drawImage(app.canvas, 0, 0);
          return [...context.getImageData(0, 0, 71, 51).data];
        });
      }, [`pixi${index}`, premultiplied]);
      assert.ok(mostApart(bytes, raw(`--background ${premultiplied ? "gray" : "black"}`)) <= 2, layout);
    }
  }));

test("Phaser 3 makes an animation of a sheet, and draws each frame as it was rendered", () =>
  withSite(async (page) => {
    await page.addScriptTag(library("phaser/dist/phaser.min.js"));
    for (const [index, layout] of LAYOUTS.entries()) {
      fizgig(`render fx.toml --format sheet -o phaser${index}.png ${layout}`);
      const premultiplied = layout.includes("premultiplied");
      const { bytes, duration } = await page.evaluate(([name, premultiplied]) => new Promise((done) => {
        const scene = {
          preload() {
            this.load.aseprite(name, `${name}.png`, `${name}.json`);
          },
          async create() {
            if (premultiplied) {
              const { glTexture, image } = this.textures.get(name).source[0];
              glTexture.pma = false;
              glTexture.update(image, image.width, image.height, false, glTexture.wrapS, glTexture.wrapT, glTexture.minFilter, glTexture.magFilter, glTexture.format);
            }
            const [animation] = this.anims.createFromAseprite(name);
            const [sprite, bytes] = [this.add.sprite(35, 25, name), []];
            for (const frame of animation.frames) {
              sprite.anims.setCurrentFrame(frame);
              const context = new OffscreenCanvas(71, 51).getContext("2d");
              context.drawImage(await new Promise((shot) => this.renderer.snapshot(shot)), 0, 0);
              bytes.push(...context.getImageData(0, 0, 71, 51).data);
            }
            done({ bytes, duration: animation.duration });
          },
        };
        // Phaser shifts a game of odd size by half a pixel.
        window.game = new Phaser.Game({ type: Phaser.WEBGL, width: 72, height: 52, backgroundColor: premultiplied ? "#808080" : "#000000", scene });
      }), [`phaser${index}`, premultiplied]);
      assert.ok(mostApart(bytes, raw(`--background ${premultiplied ? "gray" : "black"}`)) <= 2, layout);
      assert.equal(duration, 1000);
    }
  }));

test("ffmpeg reads back MP4 and WebM of odd size, and WebM's alpha", () => {
  for (const [name, decoder, background] of [["fx.mp4", "h264", "navy"], ["fx.webm", "libvpx-vp9", "navy"], ["clear.webm", "libvpx-vp9", "transparent"]]) {
    fizgig(`render fx.toml -o ${name} --background ${background}`);
    const decoded = run("ffmpeg", `-v error -c:v ${decoder} -i ${name} -vf format=rgba,crop=71:51:0:0 -f rawvideo -`);
    const expected = raw(`--background ${background}`);
    assert.equal(decoded.length, expected.length);
    const errors = [...expected].map((byte, index) => (expected[index | 3] > 200 || index % 4 === 3 ? Math.abs(byte - decoded[index]) : 0));
    assert.ok(errors.reduce((a, b) => a + b) / errors.length < 3, name);
  }
});

test("ffmpeg reads back ProRes 4444 with its alpha", () => {
  fizgig("render fx.toml -o fx.mov --background transparent");
  assert.equal(run("ffprobe", "-v error -show_entries stream=codec_name,profile -of csv=p=0 fx.mov").toString().trim(), "prores,4444");
  const [decoded, expected] = [run("ffmpeg", "-v error -i fx.mov -pix_fmt rgba -f rawvideo -"), raw("--background transparent")];
  const alphas = (bytes) => bytes.filter((_, index) => index % 4 === 3);
  assert.ok(mostApart(alphas(decoded), alphas(expected)) <= 1);
  assert.ok(mostApart(decoded.filter((_, index) => expected[index | 3] > 200), expected.filter((_, index) => expected[index | 3] > 200)) <= 12);
});

test("a video fits its size, and uses most of it", () => {
  for (const [name, most] of [["fit.mp4", 30_000], ["fit.webm", 40_000]]) {
    fizgig(`render fireball -o ${name} --max-size ${most}`);
    const { length } = readFileSync(join(folder, name));
    assert.ok(length <= most && length > 0.8 * most, `${name}: ${length}`);
    run("ffmpeg", `-v error -xerror -i ${name} -f null -`);
  }
});

test("Chromium decodes lossy WebP and APNG, and plays them as often as they say", () =>
  withSite(async (page) => {
    for (const [extension, type] of [["gif", "gif"], ["apng", "png"], ["webp", "webp"]]) {
      for (const plays of [1, 3]) {
        fizgig(`render fx.toml -o ${plays}.${extension} --plays ${plays} --quality 90 --background transparent`);
        const [repeats, bytes] = await page.evaluate(async ([file, type]) => {
          const decoder = new ImageDecoder({ data: await (await fetch(file)).arrayBuffer(), type: `image/${type}` });
          await Promise.all([decoder.tracks.ready, decoder.completed]);
          const context = new OffscreenCanvas(71, 51).getContext("2d");
          context.fillRect(0, 0, 71, 51);
          context.drawImage((await decoder.decode({ frameIndex: 9 })).image, 0, 0);
          return [decoder.tracks.selectedTrack.repetitionCount, [...context.getImageData(0, 0, 71, 51).data]];
        }, [`${plays}.${extension}`, type]);
        const errors = [...raw("--frame 9")].map((byte, index) => Math.abs(byte - bytes[index]));
        assert.equal(repeats, plays - 1, extension);
        assert.ok(extension === "gif" || errors.reduce((a, b) => a + b) / errors.length < 1.5, extension);
      }
    }
  }));

// NEW_FFMPEG names the folder of a second ffmpeg to try.
const PATHS = [process.env.PATH, ...(process.env.NEW_FFMPEG ? [`${process.env.NEW_FFMPEG}:${process.env.PATH}`] : [])];

test("video has its colour tags, whichever ffmpeg writes it", () => {
  for (const path of PATHS) {
    for (const name of ["tagged.mp4", "tagged.webm"]) {
      run("env", [`PATH=${path}`, program, "render", "fx.toml", "-o", name]);
      const tags = run("ffprobe", `-v error -show_entries stream=color_space,color_transfer,color_primaries -of csv=p=0 ${name}`);
      assert.equal(tags.toString().trim(), "bt709,iec61966-2-1,bt709");
    }
  }
});

test("a video that the disk has no room for replaces nothing", () => {
  // ffmpeg is given a device that is always full in place of its file.
  write("ffmpeg", `#!/bin/bash\nPATH=\${PATH#*:} exec ffmpeg "\${@:1:$#-1}" /dev/full 3>"\${!#}"`);
  run("chmod", "+x ffmpeg");
  for (const path of PATHS) {
    for (const name of ["full.mp4", "full.webm"]) {
      write(name, "precious");
      run("env", [`PATH=${folder}:${path}`, program, "render", "fx.toml", "-o", name], 2);
      assert.equal(readFileSync(join(folder, name), "utf8"), "precious");
    }
  }
});

test("every preset of the project fits the schema, and a misspelt one does not", () => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(fizgig("schema")));
  for (const folder of ["../../presets", "../../examples/spells", "../cases"].map((path) => join(import.meta.dirname, path))) {
    for (const name of readdirSync(folder).filter((name) => name.endsWith(".toml"))) {
      assert.ok(validate(parse(readFileSync(join(folder, name), "utf8"))), `${name}: ${JSON.stringify(validate.errors?.slice(0, 9))}`);
    }
  }
  assert.ok(!validate(parse(BURST.replace("speed", "sped"))));
  const fits = (keys) => validate(parse(`[[layer]]\ntype = "particles"\n${keys}`));
  assert.ok(fits("opacity = { from = 1, to = [0, 0.5] }") && fits("speed = -5") && fits("tint = [2, 0, -1]"));
  for (const keys of ["opacity = { from = 2, to = 0 }", "lifetime = [-1, 1]", "color = [255, 0, 0]", "trail.segments = 5000"]) {
    assert.ok(!fits(keys), keys);
  }
});
