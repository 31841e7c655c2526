import { SIDES, getOrdinal, isHanCharacter } from "../couplet.js";
import { createElement, getElement, patchChildren } from "../dom.js";
import { translate } from "../i18n.js";

export function renderVerdict(candidate) {
  patchChildren(getElement("verdict"), candidate?.verdict ? createVerdict(candidate) : []);
}

function createVerdict(candidate) {
  const { ok, system, findings } = candidate.verdict;
  const isRepairable = findings.some(({ level }) => level !== "note");
  const summary = createElement(
    "div",
    { class: ok ? "summary" : "summary failed" },
    createElement("strong", {}, translate(ok ? "passes" : "fails")),
    createElement("span", {}, translate(`tones.${system ?? "none"}`)),
    candidate.placement &&
      createElement("span", {}, translate("placement", { name: candidate.placement })),
    isRepairable && createElement("button", { id: "repair" }, translate("repair")),
  );
  const items = [
    ...findings.map((finding) =>
      createItem(
        finding.level,
        createElement("b", {}, finding.name),
        createElement("span", { class: "location" }, formatLocation(candidate, finding)),
        createElement("p", {}, finding.message),
      ),
    ),
    ...candidate.notes.map((note) => createItem("note", note)),
  ];
  return [
    summary,
    createElement("p", { class: "hint" }, translate("verdictScope")),
    createElement("ul", {}, ...items),
  ];
}

const createItem = (level, ...children) =>
  createElement(
    "li",
    { class: level },
    createElement("span", { class: "level" }, translate(`level.${level}`)),
    createElement("div", {}, ...children),
  );

// For example 下联：第4字「春」. The API's positions count punctuation, and readers do not.
function formatLocation(candidate, { line, positions }) {
  const lines = (line === "both" ? SIDES : [line]).map((side) => [...candidate[side]]);
  const locations = positions.flatMap((index) => {
    const hanLines = lines.filter((characters) => isHanCharacter(characters[index]));
    if (hanLines.length === 0) return [];
    const characters = hanLines.map((characters) => characters[index]).join("/");
    return translate("location", { ordinal: getOrdinal(hanLines[0], index), characters });
  });
  return [translate(line), locations.join(translate("listSeparator"))]
    .filter(Boolean)
    .join(translate("colon"));
}
