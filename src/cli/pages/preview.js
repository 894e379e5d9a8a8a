const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));
const canvas = document.querySelector("canvas");
const FRAMES_A_REQUEST = 10;

/** The last good description of the preset, and the frames of it that have arrived. */
let effect = { first: 0, count: 1, fps: 1, layers: [] };
let frames = [];
let hidden = new Set();
let [position, playing] = [0, true];
let [watching, loading] = [new AbortController(), new AbortController()];

const current = () => Math.floor(position) % effect.count;

function address(path, extra) {
  const view = { preset: ui.preset.selectedIndex, seed: ui.seed.value, backdrop: ui.backdrop.value, hide: [...hidden].join(".") };
  return `${path}?${new URLSearchParams({ ...view, ...extra })}`;
}

async function request(url, signal) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function report(message) {
  [ui.error.textContent, ui.error.hidden] = [message, !message];
}

async function fetchFrames(from, count, signal) {
  const bytes = await (await request(address("frames", { from, count }), signal)).arrayBuffer();
  const images = [];
  for (let at = 0, length; at < bytes.byteLength; at += 4 + length) {
    length = new DataView(bytes).getUint32(at);
    images.push(new Blob([new Uint8Array(bytes, at + 4, length)], { type: "image/png" }));
  }
  signal.throwIfAborted();
  return images;
}

/** Fetches the frame that is showing first, and then those after it. Old frames stay until that one arrives. */
async function load(next = effect) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const fresh = [];
  try {
    for (let count = 1; ; count = FRAMES_A_REQUEST) {
      const order = Array.from({ length: next.count }, (_, ahead) => (current() + ahead) % next.count);
      const from = order.find((index) => !fresh[index]);
      if (from === undefined) return;
      const images = await fetchFrames(next.first + from, Math.min(count, next.count - from), signal);
      images.forEach((image, offset) => (fresh[from + offset] = image));
      if (frames !== fresh) {
        [effect, frames, position] = [next, fresh, from];
        ui.scrub.max = effect.count - 1;
        listLayers();
        report("");
      }
    }
  } catch (error) {
    if (!signal.aborted) report(error.message);
  }
}

async function watch() {
  watching.abort();
  const { signal } = (watching = new AbortController());
  for (let after = ""; !signal.aborted; ) {
    try {
      const state = await (await request(address("state", { after }), signal)).json();
      if (state.version === after) continue;
      after = state.version;
      if (state.error) {
        loading.abort();
        report(state.error);
      } else {
        load(state);
      }
    } catch {
      if (signal.aborted) return;
      report("The server has stopped.");
      after = "";
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
}

function listLayers() {
  const rows = effect.layers.map((name, place) => {
    const [row, label, box, solo] = ["div", "label", "input", "button"].map((tag) => document.createElement(tag));
    Object.assign(box, { type: "checkbox", checked: !hidden.has(place) });
    box.onchange = () => {
      hidden[box.checked ? "delete" : "add"](place);
      load();
    };
    solo.textContent = "Solo";
    solo.onclick = () => {
      const others = [...effect.layers.keys()].filter((other) => other !== place);
      hidden = new Set(!hidden.has(place) && others.every((other) => hidden.has(other)) ? [] : others);
      load();
    };
    label.append(box, name);
    row.append(label, solo);
    return row;
  });
  ui.layers.replaceChildren(...rows);
}

function pauseAt(index) {
  [position, playing] = [(index + effect.count) % effect.count, false];
}

async function animate() {
  for (let shown, before = performance.now(); ; ) {
    const now = await new Promise(requestAnimationFrame);
    const ahead = (position + (Math.min(now - before, 100) / 1000) * effect.fps + effect.count) % effect.count;
    if (playing && frames[Math.floor(ahead)]) position = ahead;
    before = now;
    const [index, image] = [current(), frames[current()]];
    if (image && image !== shown) {
      const bitmap = await createImageBitmap((shown = image));
      [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    canvas.style.width = `${canvas.width * ui.zoom.value}px`;
    ui.scrub.value = index;
    ui.place.value = `frame ${effect.first + index}, ${((effect.first + index) / effect.fps).toFixed(2)} s`;
    ui.play.textContent = playing ? "Pause" : "Play";
  }
}

ui.play.onclick = () => (playing = !playing);
ui.back.onclick = () => pauseAt(current() - 1);
ui.forward.onclick = () => pauseAt(current() + 1);
ui.scrub.oninput = () => pauseAt(ui.scrub.valueAsNumber);
ui.backdrop.onchange = ui.seed.onchange = () => load();
ui.reseed.onclick = () => {
  ui.seed.value = Number(ui.seed.value) + 1;
  load();
};
ui.preset.onchange = () => {
  [hidden, position] = [new Set(), 0];
  watch();
};
for (const link of document.querySelectorAll("[data-format]")) {
  link.onclick = () => {
    link.href = address("download", { format: link.dataset.format, frame: effect.first + current() });
    link.download = `${ui.preset.value.split("/").pop()}.${link.dataset.format}`;
  };
}
document.onkeydown = (event) => {
  const button = { " ": ui.play, ArrowLeft: ui.back, ArrowRight: ui.forward }[event.key];
  if (!button || event.target.matches("select, input[type=number], input[type=checkbox]")) return;
  event.preventDefault();
  button.click();
};
watch();
animate();
