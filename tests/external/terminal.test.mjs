// `fizgig play` in tmux. NEW_TMUX names a folder with one that has sixels, in place of the system's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { BURST, folder, program, run, write } from "./support.mjs";

if (process.env.NEW_TMUX) process.env.PATH = `${process.env.NEW_TMUX}:${process.env.PATH}`;

const tmux =  (...words) => run("tmux", ["-u", "-S", `${folder}/tmux`, "-f", "/dev/null", ...words]).toString();

async function shows(pattern) {
  for (let looks = 0; !pattern.test(tmux("capture-pane", "-p", "-e")); looks++) {
    assert.ok(looks < 400, `${pattern} in\n${tmux("capture-pane", "-p")}`);
    await setTimeout(25);
  }
}

test("play animates, obeys its keys, reloads, and restores the terminal however it ends", async (context) => {
  tmux("new-session", "-d", "-x", "90", "-y", "30", "sh");
  context.after(() => spawnSync("tmux", ["-S", `${folder}/tmux`, "kill-server"]));
  for (const ending of ["q", "C-c", "signal"]) {
    write("fx.toml", BURST);
    tmux("send-keys", `clear; was=$(stty -g); ${program} play fx.toml; [ "$was" = "$(stty -g)" ] && echo restored $?`, "Enter");
    await shows(/▀[^]*frame 7/);
    tmux("send-keys", "Space");
    await shows(/paused/);
    const frame = Number(/frame (\d)/.exec(tmux("capture-pane", "-p"))[1]);
    tmux("send-keys", "Right", "r");
    await shows(new RegExp(`frame ${(frame + 1) % 10} +paused +seed 1`));
    write("fx.toml", BURST.replace("speed", "sped"));
    await shows(/did you mean `speed`/);
    write("fx.toml", BURST.replace("fps = 10", "fps = 10, background = '#123456'"));
    await shows(/38;2;18;52;86/);

    if (ending === "signal") run("pkill", ["-P", tmux("display-message", "-p", "#{pane_pid}").trim()]);
    else tmux("send-keys", ending);
    await shows(/restored 0/);
    assert.equal(tmux("display-message", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}").trim(), "0 1 1");
  }

  tmux("send-keys", `${program} play ${folder}/fx.toml`, "Enter");
  await shows(/frame/);
  tmux("send-keys", "Space");
  await shows(/paused/);
  tmux("kill-server");
  for (let looks = 0; spawnSync("pgrep", ["-f", `play ${folder}/fx.toml`]).status === 0; looks++) {
    assert.ok(looks < 200, "it outlives its terminal");
    await setTimeout(25);
  }
});
