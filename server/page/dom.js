// Making elements. Text always goes in as text, so nothing that a user wrote can become markup.

const flattened = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// `h("a.pill", {href}, "text")`. The properties may be left out, and so may any child that is false or null.
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...flattened(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...flattened(children));

// For what is drawn again and again: the focus and a text selection stay unless something has changed.
export function refill(element, ...children) {
  const next = h("div", ...children);
  if (next.innerHTML !== element.innerHTML) element.replaceChildren(...next.childNodes);
}

export const button = (text, onclick, classes = "") => h(`button${classes}`, { type: "button", onclick }, text);

export const field = (label, control) => h("label", h("span", label), control);

export const input = (name, value = "", more = {}) => h("input", { name, value, autocomplete: "off", ...more });

// Each choice is a value, or a value and its label.
export function select(name, choices, chosen, more = {}) {
  const options = choices.map((choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return h("option", { value, selected: value === chosen }, label);
  });
  return h("select", { name, ...more }, options);
}

export function form(classes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(valuesOf(event.target));
  };
  return h(`form${classes}`, { onsubmit }, children);
}

export const valuesOf = (element) =>
  Object.fromEntries(
    [...new FormData(element)]
      .filter(([, value]) => typeof value === "string")
      .map(([name, value]) => [name, value.trim()]),
  );

// Shows what the address holds. What was typed since stays, until the address has something else.
export function showValue(control, value = "") {
  if (control.dataset.shown !== value) control.value = control.dataset.shown = value;
}

export const notice = (kind, ...children) =>
  h(`p.notice.${kind}`, { role: kind === "bad" ? "alert" : "note" }, children);

export function toast(...children) {
  const box = document.getElementById("toast");
  fill(
    box,
    h(
      "div",
      children,
      button("Dismiss", () => fill(box)),
    ),
  );
}

export function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
