// Fetching frames, and showing them.
import { ui } from "./dom.js";
import { address, choose, chosen, pause, request } from "./view.js";

const FRAMES_A_REQUEST = 8;
/** While a control is dragged, the server is kept free for the one frame that shows. */
const SETTLING_MILLISECONDS = 150;
const NO_REEL = { first: 0, count: 1, fps: 1, frames: [] };

/** The last version that could be rendered, and the frames of it that have arrived. */
let reel = NO_REEL;
let position = Number(chosen("at")) || 0;
let playing = chosen("at") === "";
let loading = new AbortController();
/** The request for the frame that shows, while it is under way, and whether there has been a change since. */
let [awaited, isOutdated] = [null, false];

const current = () => Math.floor(position) % reel.count;

export const frameNumber = () => reel.first + current();

export function report(message) {
  [ui.error.textContent, ui.error.hidden] = [message, !message];
}

async function fetchFrames(from, count, signal) {
  const bytes = await (await request(address("frames", { from, count }), signal)).arrayBuffer();
  const parts = [];
  for (let at = 0, length; at < bytes.byteLength; at += 4 + length) {
    length = new DataView(bytes).getUint32(at);
    parts.push(new Uint8Array(bytes, at + 4, length));
  }
  signal.throwIfAborted();
  const timing = JSON.parse(new TextDecoder().decode(parts.shift()));
  return { ...timing, images: parts.map((png) => new Blob([png], { type: "image/png" })) };
}

/** Stops fetching. The frames that have arrived stay. */
export function halt() {
  loading.abort();
  [awaited, isOutdated] = [null, false];
}

/** Takes the picture away, since another preset is coming. */
export function clear() {
  halt();
  [reel, position] = [NO_REEL, 0];
}

/** Fetches the frame that shows, and then those after it. The old frames stay until that one arrives. */
export async function load() {
  // Starting again at every move of a slider would let no frame arrive.
  isOutdated = awaited !== null;
  if (isOutdated) return;
  loading.abort();
  const { signal } = (loading = new AbortController());
  try {
    const { images, from, ...timing } = await (awaited = fetchFrames(Math.floor(position), 1, signal));
    [reel, position, awaited] = [{ ...timing, frames: [] }, from, null];
    reel.frames[from] = images[0];
    report("");
    if (isOutdated) return load();
    await pause(SETTLING_MILLISECONDS);
    await fetchTheRest(reel, signal);
  } catch (error) {
    if (signal.aborted) return;
    awaited = null;
    if (isOutdated) load();
    else report(error.message);
  }
}

async function fetchTheRest({ count, frames }, signal) {
  for (;;) {
    let ahead = 0;
    while (ahead < count && frames[(current() + ahead) % count]) ahead++;
    if (ahead === count) return;
    const { from, images } = await fetchFrames((current() + ahead) % count, FRAMES_A_REQUEST, signal);
    images.forEach((image, offset) => (frames[from + offset] = image));
  }
}

function setPlaying(plays) {
  playing = plays;
  choose({ at: playing ? "" : `${current()}` });
}

function pauseAt(index) {
  position = (index + reel.count) % reel.count;
  setPlaying(false);
}

/** The largest that fits the stage. Enlarging by a whole number keeps pixels square. */
function fittingZoom() {
  const zoom = Math.min((ui.stage.offsetWidth - 24) / ui.picture.width, (ui.stage.offsetHeight - 24) / ui.picture.height);
  return zoom > 1 ? Math.floor(zoom) : zoom;
}

/** Keeps the point that is in the middle of the stage there. */
function applyZoom() {
  const { stage, picture } = ui;
  const width = Math.floor(picture.width * (Number(chosen("zoom")) || fittingZoom()));
  if (picture.style.width === `${width}px`) return;
  const x = (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth;
  const y = (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight;
  Object.assign(picture.style, { width: `${width}px`, imageRendering: width < picture.width ? "auto" : "pixelated" });
  stage.scrollTo(x * stage.scrollWidth - stage.clientWidth / 2, y * stage.scrollHeight - stage.clientHeight / 2);
}

async function paint(image) {
  const bitmap = await createImageBitmap(image);
  [ui.picture.width, ui.picture.height] = [bitmap.width, bitmap.height];
  ui.picture.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
}

function showPlace() {
  const place = reel === NO_REEL ? "" : `frame ${frameNumber()}, ${(frameNumber() / reel.fps).toFixed(2)} s`;
  const action = playing ? "Pause" : "Play";
  [ui.scrub.max, ui.scrub.value] = [reel.count - 1, current()];
  if (ui.place.value !== place) ui.place.value = place;
  if (ui.play.textContent !== action) ui.play.textContent = action;
}

export async function animate() {
  for (let shown, before = performance.now(); ; ) {
    const now = await new Promise(requestAnimationFrame);
    const ahead = (position + (Math.min(now - before, 100) / 1000) * reel.fps + reel.count) % reel.count;
    if (playing && reel.frames[Math.floor(ahead)]) position = ahead;
    before = now;
    const image = reel.frames[current()];
    if (image && image !== shown) await paint((shown = image));
    ui.picture.hidden = reel === NO_REEL;
    applyZoom();
    showPlace();
  }
}

ui.play.onclick = () => setPlaying(!playing);
ui.back.onclick = () => pauseAt(current() - 1);
ui.forward.onclick = () => pauseAt(current() + 1);
ui.scrub.oninput = () => pauseAt(ui.scrub.valueAsNumber);
document.onkeydown = (event) => {
  const button = { " ": ui.play, ArrowLeft: ui.back, ArrowRight: ui.forward }[event.key];
  // A control that has its own use for the key keeps it.
  const owners = event.key === " " ? "button, select, summary, input:not([type=range])" : "select, input";
  if (!button || event.altKey || event.metaKey || event.target.matches(owners)) return;
  event.preventDefault();
  button.click();
};
