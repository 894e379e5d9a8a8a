// Making and replacing parts of the page.

/** The elements that have an id. */
export const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));

/** A new element. Children that are strings stay text. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Replaces what is in `parent`. A control that had the focus keeps it, if there is still one with its label. */
export function refill(parent, children) {
  const label = parent.contains(document.activeElement) && document.activeElement.ariaLabel;
  parent.replaceChildren(...children);
  if (label) [...parent.querySelectorAll("[aria-label]")].find((control) => control.ariaLabel === label)?.focus({ preventScroll: true });
}

/** Gives `select` these pairs of a value and its text. It is left alone if it has them, since it may be open. */
export function offer(select, choices, chosen) {
  const present = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(present) !== JSON.stringify(choices)) select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  if (select.value !== chosen) select.value = chosen;
}
