// The page's address names what it shows: "#NAME" a world, and in a recording "#shot=N" or "#time=T".

/** @import {Feed} from "./feed.js" */

// Browsers limit how often an address may change.
const SETTLE_MS = 300;

let pending = { hash: "", timer: 0 };

/** @returns {{world?: string, shot?: number, time?: number}} */
export function readLink() {
  const text = location.hash.slice(1);
  const [, name, value] = text.match(/^(shot|time)=(.+)/) ?? [];
  return name && isFinite(Number(value)) ? { [name]: Number(value) } : { world: text };
}

/** Makes the address one that leads back to this view. @param {Feed} feed */
export function showLink({ name, recording, view }) {
  const shot = view?.answer?.onRecord?.number;
  const moment = shot ? `#shot=${shot}` : view && `#time=${view.snapshot.time}`;
  const hash = recording ? moment : `#${name}`;
  if (hash && hash !== pending.hash) {
    clearTimeout(pending.timer);
    const from = location.hash;
    // Unless the user has followed another link meanwhile.
    const write = () => location.hash === from && history.replaceState(null, "", hash);
    pending = { hash, timer: setTimeout(write, SETTLE_MS) };
  }
}
