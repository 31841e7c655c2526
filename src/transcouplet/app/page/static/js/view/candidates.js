import { SIDES } from "../couplet.js";
import { createElement, getElement, patchChildren } from "../dom.js";
import { getRewritableSides } from "../state.js";

export function renderCandidates({ mode, result }) {
  const candidates = result?.candidates ?? [];
  const createItem = (candidate, index) => {
    const checked = index === result.selectedIndex;
    // A repair may change the given line too.
    const sides = candidate.original ? SIDES : getRewritableSides(mode);
    return createElement(
      "label",
      {},
      createElement("input", { type: "radio", name: "candidate", value: index, checked }),
      createElement(
        "span",
        { lang: "zh" },
        ...sides.map((side) => createLine(candidate[side], candidate.original?.[side])),
        mode === "compose" && createElement("small", {}, candidate.scroll),
      ),
    );
  };
  getElement("candidate-section").hidden = candidates.length < (mode === "check" ? 2 : 1);
  patchChildren(getElement("candidates"), candidates.map(createItem));
}

// Highlights the characters that differ from `originalText`.
function createLine(text, originalText = text) {
  const originalCharacters = [...originalText];
  const children = [...text].map((character, index) =>
    character === originalCharacters[index] ? character : createElement("ins", {}, character),
  );
  const line = createElement("span", { class: "line" }, ...children);
  line.normalize();
  return line;
}
