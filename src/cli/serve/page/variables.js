// A control for each of the preset's variables. Changes go to the server as TOML, and no further.
import { make, refill, ui } from "./dom.js";
import { load } from "./player.js";
import { choose, view } from "./view.js";

/** As the preset has them, once it has been read. */
let written = null;
/** By name. */
let changed = new Map();
const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

const tomlKey = (key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));

function toml(value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{ ${Object.entries(value).map(([key, member]) => `${tomlKey(key)} = ${toml(member)}`).join(", ")} }`;
}

const shellWord = (text) => (/^[\w.=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function publish() {
  for (const [name, value] of changed) if (!(name in written) || toml(value) === toml(written[name])) changed.delete(name);
  const values = changed.size > 0 ? JSON.stringify(Object.fromEntries(changed)) : "";
  choose({ values, var: [...changed].map(([name, value]) => `${name}=${toml(value)}`) });
  ui.copyToml.disabled = ui.copySet.disabled = ui.reset.disabled = changed.size === 0;
  for (const field of ui.variables.children) field.classList.toggle("changed", changed.has(field.name));
}

const isNumber = (value) => typeof value === "number";
const isColour = (value) => typeof value === "string" && CSS.supports("color", value);
const isStop = (value) => Array.isArray(value) && isNumber(value[0]) && isColour(value[1]);
const isGradient = (value) => Array.isArray(value) && value.length > 1 && (value.every(isColour) || value.every(isStop));

/** Of any CSS colour: `#rrggbb`, and the alpha from 0 to 255. */
function channels(colour) {
  // Reading an opaque copy keeps the hue of a faint colour exact.
  const [opaque, [, , , alpha]] = [`rgb(from ${colour} r g b / 1)`, colour].map((style) => {
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = style;
    probe.fillRect(0, 0, 1, 1);
    return [...probe.getImageData(0, 0, 1, 1).data];
  });
  return [`#${opaque.slice(0, 3).map(hex).join("")}`, alpha];
}

const hex = (byte) => byte.toString(16).padStart(2, "0");

// Each control takes a label, its value, and a function to call with each new value.

/** The range goes by the preset's own value, so that it stays put. */
function slider(label, value, set, own) {
  const reach = /angle|turn|rotat|direction/.test(label) ? Math.max(360, Math.abs(own)) : Math.abs(own) * 2 || 1;
  const step = Number.isInteger(own) && reach >= 10 ? 1 : 10 ** Math.floor(Math.log10(reach / 100));
  const range = make("input", { type: "range", min: own < 0 ? -reach : 0, max: reach, step, value, ariaLabel: label });
  const exact = make("input", { type: "number", step: "any", value, ariaLabel: `${label}, exactly` });
  for (const [input, other] of [[range, exact], [exact, range]]) {
    input.oninput = () => Number.isFinite(input.valueAsNumber) && set((other.value = input.valueAsNumber));
  }
  return make("div", { className: "row" }, range, exact);
}

function colour(label, value, set) {
  const [rgb, alpha] = channels(value);
  const swatch = make("input", { type: "color", value: rgb, ariaLabel: label });
  const opacity = make("input", { type: "range", max: 255, value: alpha, ariaLabel: `${label}, alpha` });
  swatch.oninput = opacity.oninput = () => set(swatch.value + (opacity.valueAsNumber < 255 ? hex(opacity.valueAsNumber) : ""));
  return make("div", { className: "row" }, swatch, make("small", {}, "alpha"), opacity);
}

function cssGradient(stops) {
  const stop = ([at, own, ease], nth) => (ease === "step" && nth > 0 ? `${stops[nth - 1][1]} ${at * 100}%, ` : "") + `${own} ${at * 100}%`;
  return `linear-gradient(to right, ${stops.map(stop).join(", ")})`;
}

/** A bar with a swatch for each stop. Stops that have places can be slid along it. */
function gradient(label, value, set) {
  const hasPlaces = isStop(value[0]);
  const stops = value.map((stop, nth) => (hasPlaces ? [...stop] : [nth / (value.length - 1), stop]));
  const bar = make("div", { className: "bar" });
  const show = () => bar.style.setProperty("--stops", cssGradient(stops));
  const update = () => {
    show();
    set(stops.map((stop) => (hasPlaces ? [...stop] : stop[1])));
  };
  const swatches = stops.map((stop, nth) => {
    const [rgb, alpha] = channels(stop[1]);
    const swatch = make("input", { type: "color", value: rgb, className: alpha === 0 ? "clear" : "", ariaLabel: `${label}, colour ${nth + 1}` });
    swatch.oninput = () => {
      stop[1] = swatch.value + (alpha < 255 ? hex(alpha) : "");
      update();
    };
    return swatch;
  });
  for (const [nth, stop] of hasPlaces ? stops.entries() : []) {
    const handle = make("input", { type: "range", max: 1, step: 0.01, value: stop[0], ariaLabel: `${label}, place ${nth + 1}` });
    handle.oninput = () => {
      handle.value = stop[0] = Math.min(Math.max(handle.valueAsNumber, stops[nth - 1]?.[0] ?? 0), stops[nth + 1]?.[0] ?? 1);
      update();
    };
    // The one that was last moved can be moved back from under its neighbour.
    handle.onpointerdown = () => [...bar.children].forEach((other) => (other.style.zIndex = Number(other === handle)));
    bar.append(handle);
  }
  show();
  return make("div", {}, bar, make("div", { className: "row swatches" }, ...swatches));
}

function text(label, value, set) {
  const input = make(value.includes("\n") ? "textarea" : "input", { value, spellcheck: false, ariaLabel: label });
  input.onchange = () => set(input.value);
  return input;
}

/** A list or a table has a control for each of its members. */
function members(label, value, set, own) {
  const copy = structuredClone(value);
  const member = ([key, inner]) => {
    const setInner = (next) => set(structuredClone(Object.assign(copy, { [key]: next })));
    const name = Array.isArray(value) ? Number(key) + 1 : key;
    const caption = Array.isArray(value) ? "" : make("small", {}, key);
    return make("div", {}, caption, control(`${label}, ${name}`, inner, setInner, own?.[key] ?? inner));
  };
  return make("div", { className: "members" }, ...Object.entries(value ?? {}).map(member));
}

function control(label, value, set, own) {
  if (isNumber(value)) return slider(label, value, set, own);
  if (typeof value === "boolean") return make("input", { type: "checkbox", checked: value, ariaLabel: label, onchange: (event) => set(event.target.checked) });
  if (typeof value === "string" && value.startsWith("$") && value.slice(1) in written) return make("small", {}, `the same as ${value.slice(1)}`);
  if (isColour(value)) return colour(label, value, set);
  if (isGradient(value)) return gradient(label, value, set);
  return typeof value === "string" ? text(label, value, set) : members(label, value, set, own);
}

function draw() {
  const field = ([name, own]) => {
    const set = (value) => {
      changed.set(name, value);
      publish();
      load();
    };
    return make("fieldset", { name }, make("legend", {}, name), control(name, changed.get(name) ?? own, set, own));
  };
  refill(ui.variables, Object.entries(written).map(field));
  ui.variables.parentElement.hidden = ui.variables.children.length === 0;
  publish();
}

export function showVariables(variables) {
  // Drawing them again would end a drag.
  if (JSON.stringify(variables) === JSON.stringify(written)) return;
  if (!written) changed = new Map(Object.entries(JSON.parse(view.get("values") ?? "{}")));
  // What an edit or another variant gives a variable is newer than what was dragged.
  for (const name of written ? changed.keys() : []) if (JSON.stringify(variables[name]) !== JSON.stringify(written[name])) changed.delete(name);
  written = variables;
  draw();
}

/** Takes the controls away, since another preset is coming. */
export function clearVariables() {
  [written, ui.variables.parentElement.hidden] = [null, true];
  ui.variables.replaceChildren();
}

async function copy(button, lines) {
  await navigator.clipboard.writeText(lines);
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1000);
}

ui.copyToml.onclick = () => copy(ui.copyToml, [...changed].map(([name, value]) => `${tomlKey(name)} = ${toml(value)}\n`).join(""));
ui.copySet.onclick = () => copy(ui.copySet, view.getAll("var").map((assignment) => `--set ${shellWord(`vars.${assignment}`)}`).join(" "));
ui.reset.onclick = () => {
  changed.clear();
  draw();
  load();
};
