// What the checks share. FIZGIG names the program, and SCREENSHOTS a folder to keep pictures of pages in.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { chromium } from "playwright-core";

export const program = process.env.FIZGIG ?? resolve(import.meta.dirname, "../../target/debug/fizgig");
export const folder = mkdtempSync(join(tmpdir(), "fizgig-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const write = (name, text) => writeFileSync(join(folder, name), text);

/** Runs a program in the scratch folder, and returns its standard output. */
export function run(command, words, expected = 0) {
  const { status, stdout, stderr } = spawnSync(command, Array.isArray(words) ? words : words.split(" "), { cwd: folder, maxBuffer: 1 << 30 });
  if (status !== expected) throw new Error(`${command} ${words}: exit ${status}\n${stderr}`);
  return stdout;
}

export const fizgig = (words, expected) => run(program, words, expected);

export const BURST = `
canvas = { size = [71, 51], frames = 10, fps = 10 }
[[layer]]
name = "puff"
type = "sprite"
texture = "smoke"
size = 30
position = [28, 24]
tint = "gray"
[[layer]]
name = "sparks"
type = "particles"
position = [33, 22]
bursts = [{ count = 14 }]
speed = [5, 20]
size = 9
color = ["gold", "red"]
blend = "add"
`;

export function mostApart(a, b) {
  if (a.length !== b.length) throw new Error(`${a.length} bytes, not ${b.length}`);
  return a.reduce((most, byte, index) => Math.max(most, Math.abs(byte - b[index])), 0);
}

/** Calls `use` with a page in headless Chromium, and fails if a script on it does. */
export async function withPage(use) {
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--no-sandbox", "--enable-unsafe-swiftshader"] });
  try {
    const [page, failures] = [await browser.newPage({ viewport: { width: 1200, height: 760 } }), []];
    page.on("pageerror", (error) => failures.push(error));
    await use(page);
    if (failures.length > 0) throw failures[0];
  } finally {
    await browser.close();
  }
}

export const keep = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });

/** Like `withPage`, on an empty page whose server has the scratch folder's files. */
export async function withSite(use) {
  const server = createServer((request, response) => {
    try {
      response.end(request.url === "/" ? "<!doctype html><body style='margin: 0'>" : readFileSync(join(folder, basename(request.url))));
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  try {
    await withPage((page) => page.goto(`http://127.0.0.1:${server.address().port}/`).then(() => use(page)));
  } finally {
    server.close();
  }
}
