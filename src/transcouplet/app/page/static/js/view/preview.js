// The couplet as it is hung on a door, with the upper line on the right.
import { SIDES, createCandidate, getLockableIndices, isHanCharacter } from "../couplet.js";
import { createElement, getElement, patchChildren } from "../dom.js";
import { translate } from "../i18n.js";
import { computeLayout } from "../layout.js";
import { getOccasion, getRewritableSides, state } from "../state.js";

const BLANK = "\u3000";
const DOOR_CHARACTERS = new Map([
  ["spring_festival", "福"],
  ["housewarming", "福"],
  ["wedding", "囍"],
  ["birthday", "壽"],
]);

export function renderPreview(tab, selectedCandidate) {
  const candidate = selectedCandidate ?? createBlankCandidate(tab);
  const { columnCount, rowCount } = computeLayout(candidate);
  const createLine = (side) => {
    const cells = createCells(candidate, side, getRewritableSides(tab.mode).includes(side));
    const columns = Array.from({ length: columnCount }, (_, column) =>
      createElement(
        "div",
        { class: "column" },
        ...cells.slice(column * rowCount, (column + 1) * rowCount),
      ),
    );
    const attributes = { class: `strip ${side}`, role: "group", "aria-label": translate(side) };
    return createElement("div", attributes, ...columns);
  };
  const doorCharacter = DOOR_CHARACTERS.get(getOccasion(tab));
  const door = createElement(
    "div",
    { class: "door", "aria-hidden": "true" },
    doorCharacter && createElement("span", {}, createElement("b", {}, doorCharacter)),
  );
  const scrollCells = [...candidate.scroll].map((character) =>
    createElement("span", { class: "glyph" }, character),
  );
  const scroll = createElement(
    "div",
    { class: "strip scroll", hidden: !candidate.scroll, title: translate("scrollDirection") },
    ...scrollCells,
  );

  const couplet = getElement("couplet");
  couplet.style.setProperty("--row-count", rowCount + (candidate.scroll ? 1.5 : 0));
  couplet.style.setProperty("--column-count", columnCount);
  couplet.classList.toggle("show-tones", state.showTones);
  couplet.setAttribute("aria-busy", Boolean(tab.pendingRequest));
  patchChildren(couplet, [...SIDES.map(createLine), scroll, door]);
  getElement("show-tones").checked = state.showTones;
}

function createBlankCandidate({ mode, form }) {
  const line = form.length
    .split(",")
    .map((length) => BLANK.repeat(length))
    .join(BLANK);
  return createCandidate({
    upper: line,
    lower: line,
    scroll: mode === "compose" ? BLANK.repeat(4) : "",
  });
}

function createCells(candidate, side, isRewritable) {
  const { pinyin = [], tones = [] } = candidate.verdict?.[side] ?? {};
  const lockableIndices = new Set(isRewritable ? getLockableIndices(candidate, side) : []);
  const [errorIndices, warningIndices] = ["error", "warning"].map(
    (level) => new Set(getFindingIndices(candidate.verdict, side, level)),
  );
  return [...candidate[side]].map((character, index) => {
    const level = errorIndices.has(index) ? "error" : warningIndices.has(index) ? "warning" : "";
    const isButton = lockableIndices.has(index) && isHanCharacter(character);
    const buttonAttributes = isButton && {
      "data-side": side,
      "data-index": index,
      // A lock that holds another character will replace this one, so it is not highlighted.
      "aria-pressed": String(candidate.locks[side][index] === character),
    };
    return createElement(
      isButton ? "button" : "span",
      { class: `cell ${level}`, title: pinyin[index], ...buttonAttributes },
      createElement("span", { class: "glyph" }, character),
      createElement("span", { class: "tone" }, tones[index]),
    );
  });
}

const getFindingIndices = (verdict, side, level) =>
  (verdict?.findings ?? [])
    .filter((finding) => finding.level === level && [side, "both"].includes(finding.line))
    .flatMap((finding) => finding.positions);
