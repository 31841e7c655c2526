export const getElement = (id) => document.getElementById(id);

// String children become text nodes, so user input is never parsed as markup.
// Attributes and children that are false, null or undefined are omitted.
export function createElement(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter(isPresent));
  return element;
}

const isPresent = (value) => (value ?? false) !== false;

// Updates `parent` in place to match `children`. Reusing nodes preserves focus, IME composition
// and clicks in progress. Listeners are not copied, so events must be delegated to an ancestor.
export function patchChildren(parent, children) {
  const newNodes = children.filter(isPresent);
  const oldNodes = [...parent.childNodes];
  newNodes.forEach((newNode, index) => {
    const oldNode = oldNodes[index];
    if (!oldNode) parent.append(newNode);
    else if (oldNode.nodeName !== newNode.nodeName) oldNode.replaceWith(newNode);
    else patchNode(oldNode, newNode);
  });
  for (const oldNode of oldNodes.slice(newNodes.length)) oldNode.remove();
}

function patchNode(oldNode, newNode) {
  if (oldNode.nodeType === Node.TEXT_NODE) return setText(oldNode, newNode.data);
  for (const name of oldNode.getAttributeNames()) {
    if (!newNode.hasAttribute(name)) oldNode.removeAttribute(name);
  }
  for (const { name, value } of newNode.attributes) {
    if (oldNode.getAttribute(name) !== value) oldNode.setAttribute(name, value);
  }
  if (oldNode.type === "radio") oldNode.checked = newNode.checked;
  else if (oldNode.nodeName === "INPUT") setValue(oldNode, newNode.value);
  patchChildren(oldNode, [...newNode.childNodes]);
}

// Skips an unchanged text, which a live region would announce again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

let composingInput = null;
document.addEventListener("compositionstart", (event) => (composingInput = event.target), true);
document.addEventListener("compositionend", () => (composingInput = null), true);

// Assigning `value` cancels an IME composition and moves the caret, so it is done only if needed.
export function setValue(input, value) {
  if (input !== composingInput && input.value !== value) input.value = value;
}

// Calls `listener(input, insertedText)` once for each edit, and never during an IME composition.
export function addCommitListener(parent, listener) {
  parent.addEventListener("compositionend", (event) => listener(event.target, event.data));
  parent.addEventListener("input", (event) => {
    // Firefox sends a composition's last input event after compositionend.
    if (event.isComposing || event.inputType?.includes("Composition")) return;
    listener(event.target, event.data);
  });
}

// Safari ends the composition before its Enter arrives, and marks that key by its code alone.
export const isCompositionKey = (event) => event.isComposing || event.keyCode === 229;

// `labels` is a list of [value, text].
export function renderOptions(select, labels, selectedValue) {
  patchChildren(
    select,
    labels.map(([value, text]) => createElement("option", { value }, text)),
  );
  setValue(select, selectedValue);
}
