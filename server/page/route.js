// The address holds all that a view shows, so that it can be shared and reloaded.

import { h } from "./dom.js";
import { withoutBlanks } from "./server.js";

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { view: view || "today", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function address(view, params = {}) {
  const query = new URLSearchParams(withoutBlanks(params)).toString();
  return `#/${view}${query && `?${query}`}`;
}

// Changes some of this view's parameters. With `replace`, the Back button skips the old address.
export function change(params, replace = false) {
  const { view, params: before } = current();
  const next = address(view, { ...before, ...params });
  if (replace) location.replace(next);
  else location.hash = next;
}

// An object that a parameter holds as JSON. A damaged address gives an empty one.
export function objectIn(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

// Links to a view's tabs, given as names and labels. `kept` are the parameters that go from one to the next.
export function tabs(view, labels, chosen, kept = {}) {
  const tab = ([name, label]) =>
    h("a", { href: address(view, { ...kept, tab: name }), ariaCurrent: name === chosen ? "page" : null }, label);
  return h("nav.tabs", { ariaLabel: "Tables" }, Object.entries(labels).map(tab));
}

export const tabAmong = (labels, params) => (Object.hasOwn(labels, params.tab) ? params.tab : Object.keys(labels)[0]);
