// Changes the page as little as it can, so that a selection, a scroll position, a click or an open
// menu survives the next frame. A client's text only ever becomes text nodes.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A control that has a value. @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {string} tag @param {(Node | string)[]} children */
export function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string | Element} target or its id @param {string} text */
export function setText(target, text) {
  const found = typeof target === "string" ? element(target) : target;
  if (found.textContent !== text) {
    found.textContent = text;
  }
}

/** It leaves alone what the user is typing. @param {HTMLInputElement} field @param {string} value */
export function setField(field, value) {
  if (document.activeElement !== field && field.value !== value) {
    field.value = value;
  }
}

/**
 * Gives an element a child for each item, and keeps those whose keys it has already.
 *
 * @template T
 * @param {string} id
 * @param {[string, T][]} items with their keys
 * @param {(key: string) => HTMLElement} create
 * @param {(child: HTMLElement, item: T) => void} update
 */
export function setChildren(id, items, create, update) {
  const parent = element(id);
  const keys = new Set(items.map(([key]) => key));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
    const { key = "" } = child.dataset;
    if (keys.has(key)) {
      kept.set(key, child);
    } else {
      child.remove();
    }
  }
  let next = parent.firstElementChild;
  for (const [key, item] of items) {
    const child = kept.get(key) ?? create(key);
    if (child === next) {
      next = next.nextElementSibling;
    } else {
      child.dataset.key = key;
      parent.insertBefore(child, next);
    }
    update(child, item);
  }
}

/** @param {string} id of a select @param {[string, string][]} options values and texts @param {string} chosen */
export function setOptions(id, options, chosen) {
  setChildren(id, options, (value) => new Option("", value), setText);
  if (input(id).value !== chosen) {
    input(id).value = chosen;
  }
}

/** A row with no value is left out. @param {string} id of a dl @param {[string, unknown][]} rows */
export function setRows(id, rows) {
  setChildren(
    id,
    rows.filter(([, value]) => value),
    (name) => make("div", make("dt", name), make("dd")),
    (row, value) => {
      const cell = /** @type {HTMLElement} */ (row.lastElementChild);
      setText(cell, String(value));
      // A list may scroll, and the keyboard must be able to reach it.
      if (String(value).includes("\n")) {
        cell.tabIndex = 0;
      }
    },
  );
}
