// Strings only ever become text nodes here, and the page's policy forbids every way of parsing HTML.

/** `h("p.note", {title: "…"}, "text", node)`. Attributes are optional; empty children are left out. */
export function h(selector, ...content) {
  return build((tag) => document.createElement(tag), selector, content);
}

export function svg(selector, ...content) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, content);
}

/** Replaces an element's children. The focus passes to the new child with the same id, or else to the element. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (focused) (byId(focused.id) ?? parent).focus({ preventScroll: true });
  return parent;
}

export const byId = (id) => document.getElementById(id);

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, content);
}
