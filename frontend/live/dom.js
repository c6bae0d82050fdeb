export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

// Makes `node` look like `wanted` without replacing it, so that focus, caret and scrolling stay.
// What is `data-same` has not changed, and what is `data-keep` belongs to a script or the user.
// A control for which `keepsInput` holds also keeps what was entered in it.
export function morph(node, wanted, keepsInput = () => false) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  if (wanted.matches("[data-same], [data-keep]")) return;
  const [before, after] = [node, wanted].map(({ value, checked }) => ({ value, checked }));
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted, keepsInput);

  if (!node.matches("input:not([type=file]), textarea")) return;
  const { value, checked } = keepsInput(node) ? before : after;
  if (node.matches("[type=checkbox], [type=radio]")) node.checked = checked;
  // A password is never sent back to the browser, so the browser's copy is the only one.
  else if (node.value !== value && !node.hasAttribute("data-filled")) node.value = value;
}

const kindOf = (node) => node.id || [node.nodeName, node.type, node.dataset?.keep].join();

// Children pair up by id, and otherwise by kind and order.
function morphChildren(node, wanted, keepsInput) {
  const spare = Map.groupBy(node.childNodes, kindOf);
  const pairs = [...wanted.childNodes].map((child) => [spare.get(kindOf(child))?.shift(), child]);
  for (const left of [...spare.values()].flat()) left.remove();
  const focused = document.activeElement;
  let next = node.firstChild;
  for (const [old, child] of pairs) {
    // Text gives way, since moving an element would take the focus out of it.
    while (old instanceof Element && next instanceof Text) next = next.nextSibling;
    if (old && old === next) next = next.nextSibling;
    else node.insertBefore(old ?? child, next);
    if (old) morph(old, child, keepsInput);
  }
  if (focused !== document.activeElement && node.contains(focused)) focused.focus();
}
