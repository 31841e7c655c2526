// The lock inputs, one for each character of a rewritable line, and the scroll's input.
import { getOrdinal, getTemplate, isHanCharacter } from "../couplet.js";
import { createElement, getElement, patchChildren, setText, setValue } from "../dom.js";
import { translate } from "../i18n.js";
import { getRewritableSides } from "../state.js";

const MAX_WRITE_LENGTH = 200; // the limit of /api/write; /api/check accepts longer lines

export function renderEditor({ mode }, candidate) {
  const sides = getRewritableSides(mode).filter(
    (side) => getTemplate(candidate, side).length <= MAX_WRITE_LENGTH,
  );
  const createRow = (side) =>
    createElement(
      "div",
      { class: "lock-row" },
      createElement("div", { lang: "zh" }, ...createLockInputs(candidate, side)),
      createElement(
        "button",
        { id: `rewrite-${side}`, "data-side": side },
        translate(sides.length === 1 ? "rewrite.rest" : `rewrite.${side}`),
      ),
    );
  getElement("lock-section").hidden = sides.length === 0;
  patchChildren(getElement("locks"), sides.map(createRow));
  setValue(getElement("scroll"), candidate.scroll);
  setText(getElement("next-scroll"), translate(candidate.scroll ? "nextScroll" : "addScroll"));
}

function createLockInputs(candidate, side) {
  const characters = [...candidate[side]];
  const template = getTemplate(candidate, side);
  return template.map((templateCharacter, index) => {
    if (!isHanCharacter(templateCharacter)) return createElement("span", {}, templateCharacter);
    return createElement("input", {
      id: `lock-${side}-${index}`,
      "data-side": side,
      "data-index": index,
      "aria-label": translate("lockLabel", {
        side: translate(side),
        ordinal: getOrdinal(template, index),
      }),
      autocomplete: "off",
      placeholder: isHanCharacter(characters[index]) ? characters[index] : " ",
      value: candidate.locks[side][index] ?? "",
    });
  });
}
