// The tree of layers, and what may be looked at alone.
import { make, refill, ui } from "./dom.js";
import { load } from "./player.js";
import { choose, chosen, view } from "./view.js";

const HINTS = {
  solo: "Only this layer, under the steps of its groups",
  alone: "Only this layer, as a map would read it",
  mask: "What its mask lets through",
  map: "The map of this step",
};

let outline = { layers: [], maps: [] };

function change(changes) {
  choose(changes);
  showLayers(outline);
  load();
}

/** A button that shows a `part` of the layer with this `key`, or with none, of the canvas. */
function focusButton(key, part) {
  const [isOn, [kind, step]] = [chosen("layer") === key && chosen("show") === part, part.split("-")];
  const text = step ? `map ${Number(step) + 1}` : kind;
  const onclick = () => change({ layer: isOn ? "" : key, show: isOn ? "" : part });
  return make("button", { className: "chip", title: HINTS[kind], ariaLabel: `${text} of ${key || "the canvas"}`, ariaPressed: isOn, onclick }, text);
}

const mapParts = (maps) => maps.map((step) => `map-${step}`);

function branch(layer, place, children) {
  const { key, kind, is_visible: isVisible } = layer;
  const others = view.getAll("hide").filter((hidden) => hidden !== key);
  const isHidden = view.has("hide", key) || !isVisible;
  const onchange = () => change({ hide: isHidden ? others : [...others, key] });
  const box = make("input", { type: "checkbox", checked: !isHidden, disabled: !isVisible, ariaLabel: `show ${key}`, onchange });
  const parts = [isVisible ? "solo" : [], "alone", layer.has_mask ? "mask" : [], mapParts(layer.maps)].flat();
  const name = make("label", {}, box, make("span", {}, key), make("small", {}, key.startsWith(`${kind} #`) ? "" : kind));
  const row = make("div", { className: "row" }, name, make("span", { className: "chips" }, ...parts.map((part) => focusButton(key, part))));
  const below = (children.get(place) ?? []).map(([child, nth]) => branch(child, nth, children));
  return make("li", { className: isHidden && layer.is_group ? "dimmed" : "" }, row, ...(below.length > 0 ? [make("ul", {}, ...below)] : []));
}

export function showLayers({ layers, maps }) {
  outline = { layers, maps };
  const children = Map.groupBy(layers.map((layer, place) => [layer, place]), ([layer]) => layer.parent);
  const items = (children.get(null) ?? []).map(([layer, place]) => branch(layer, place, children));
  if (maps.length > 0) {
    const chips = make("span", { className: "chips" }, ...mapParts(maps).map((part) => focusButton("", part)));
    items.push(make("li", {}, make("div", { className: "row" }, make("small", {}, "post steps"), chips)));
  }
  refill(ui.layers, items);
  ui.layers.parentElement.hidden = items.length === 0;
}
