// Following the presets and their files, and the controls that choose what is shown.
import { offer, ui } from "./dom.js";
import { showLayers } from "./layers.js";
import { animate, clear, frameNumber, halt, load, report } from "./player.js";
import { clearVariables, showVariables } from "./variables.js";
import { address, choose, chosen, pause, request, view } from "./view.js";

/** What is chosen for each preset, and not for the page. */
const TUNING = ["variant", "clip", "values", "var", "hide", "layer", "show"];
/** That of the presets that were open earlier. */
const tunings = new Map();
let watching =  new AbortController();

/** Offers the variants or the clips. One that the preset no longer has is let go. */
function offerNames(key, names, whole) {
  if (!names.includes(chosen(key))) choose({ [key]: "" });
  offer(ui[key], [["", whole], ...names.map((name) => [name, name])], chosen(key));
  ui[key].parentElement.hidden = names.length === 0;
}

function show(state) {
  const variant = chosen("variant");
  if (state.variants) offerNames("variant", state.variants, "none");
  if (state.clips) offerNames("clip", state.clips, "all");
  if (variant !== chosen("variant")) return watch();
  if (state.error) {
    halt();
    return report(state.error);
  }
  [ui.warnings.textContent, ui.warnings.parentElement.hidden] = [state.warnings, !state.warnings];
  showVariables(state.vars);
  showLayers(state);
  load();
}

/** Shows the chosen preset, and again whenever it is saved. */
async function watch() {
  watching.abort();
  const { signal } = (watching = new AbortController());
  for (let after = ""; !signal.aborted && chosen("preset"); ) {
    try {
      const state = await (await request(address("state", { after }), signal)).json();
      if (state.version !== after && !signal.aborted) show(state);
      after = state.version;
    } catch (error) {
      if (!signal.aborted) report(error.message);
      after = "";
      await pause(1000);
    }
  }
}

/** Takes all that belongs to the last preset off the page first, since this one may be broken or slow. */
function open(preset, isRenamed) {
  tunings.set(isRenamed ? preset : chosen("preset"), new URLSearchParams(view));
  for (const key of TUNING) choose({ [key]: tunings.get(preset)?.getAll(key) ?? [] });
  choose({ preset, at: chosen("at") && "0" });
  clear();
  report(preset ? "" : "There is no preset.");
  for (const control of [ui.variant, ui.clip]) control.parentElement.hidden = true;
  clearVariables();
  showLayers({ layers: [], maps: [] });
  ui.warnings.parentElement.hidden = true;
  watch();
}

async function followPresets() {
  for (let known = []; ; ) {
    const start = performance.now();
    const ids = await request("presets").then((response) => response.json()).catch(() => null);
    if (ids && !ids.includes(chosen("preset"))) {
      // One that has just come is likely to be the missing one, renamed.
      const renamed = known.length > 0 ? ids.find((id) => !known.includes(id)) : undefined;
      const next = renamed ?? ids[0] ?? "";
      if (next !== chosen("preset")) open(next, renamed !== undefined);
    }
    known = ids ?? known;
    offer(ui.preset, known.map((id) => [id, id.replace(/\.toml$/, "")]), chosen("preset"));
    document.title = `${ui.preset.selectedOptions[0]?.textContent ?? ""} · fizgig`;
    // A large folder takes long to search.
    await pause(Math.max(500, 10 * (performance.now() - start)));
  }
}

for (const [key, then] of Object.entries({ variant: watch, clip: load, backdrop: load, seed: load, zoom: () => {} })) {
  ui[key].value = chosen(key);
  ui[key].onchange = () => {
    choose({ [key]: ui[key].value });
    then();
  };
}
ui.preset.onchange = () => open(ui.preset.value);
ui.reseed.onclick = () => {
  ui.seed.value = (Math.trunc(Math.abs(ui.seed.value)) + 1) % 2 ** 32 || 1;
  ui.seed.onchange();
};
for (const link of document.querySelectorAll("[data-format]")) {
  link.onclick = () => {
    const name = [chosen("preset").split("/").pop().replace(/\.\w+$/, ""), chosen("variant"), chosen("clip")];
    link.href = address("download", { format: link.dataset.format, frame: frameNumber() });
    link.download = `${name.filter(Boolean).join("-")}.${link.dataset.format}`;
  };
}
followPresets();
watch();
animate();
