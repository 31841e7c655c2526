// Renders the whole page from the state.
import {
  createElement,
  getElement,
  patchChildren,
  renderOptions,
  setText,
  setValue,
} from "../dom.js";
import { formatCouplet } from "../export.js";
import { translate } from "../i18n.js";
import { getActiveTab, getOccasion, getSelectedCandidate, state } from "../state.js";
import { renderCandidates } from "./candidates.js";
import { renderEditor } from "./editor.js";
import { renderForm } from "./form.js";
import { renderPreview } from "./preview.js";
import { renderVerdict } from "./verdict.js";

const PAPERS = ["A4", "A3", "A5", "B4", "Letter", "Legal", ""];

let renderedNotice = null;

export function renderPage() {
  const tab = getActiveTab();
  const candidate = getSelectedCandidate(tab);
  renderStaticText();
  document.body.classList.toggle("elegy", getOccasion(tab) === "elegy");
  for (const element of document.querySelectorAll("[data-requires-result]")) {
    element.hidden = !candidate;
  }
  renderForm(tab);
  renderPreview(tab, candidate);
  renderIntroduction(tab);
  renderCandidates(tab);
  renderVerdict(candidate);
  if (candidate) renderEditor(tab, candidate);
  renderPrintDialog(tab);
  renderNotice(tab, candidate);
}

export function scrollToResult() {
  const [form, preview] = ["form", "preview"].map((id) => getElement(id).getBoundingClientRect());
  const isSingleColumn = preview.top >= form.bottom;
  if (isSingleColumn) {
    // An open on-screen keyboard would cover the candidates.
    if (matchMedia("(pointer: coarse)").matches) document.activeElement.blur();
    getElement("preview").scrollIntoView({ block: "start" });
  }
  // A long couplet fills the viewport, and would hide that anything follows it.
  const firstRow = getElement("candidate-section").hidden ? ".summary" : "#candidates label";
  document.querySelector(firstRow)?.scrollIntoView({ block: "nearest" });
}

function renderStaticText() {
  document.documentElement.lang = state.language === "zh" ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-text]")) {
    setText(element, translate(element.dataset.text));
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", translate(element.dataset.label));
  }
  for (const element of document.querySelectorAll("[data-placeholder]")) {
    element.placeholder = translate(element.dataset.placeholder);
  }
}

function renderIntroduction({ mode, result }) {
  const steps = [`introduction.${mode}`, "introduction.refine", "introduction.export"];
  const items = steps.map((key) => createElement("li", {}, translate(key)));
  patchChildren(getElement("introduction"), [!result && createElement("ol", {}, ...items)]);
}

function renderPrintDialog(tab) {
  const { size, paper, style } = state.printOptions;
  const styles = getOccasion(tab) === "elegy" ? ["elegy"] : ["red", "outline", "elegy"];
  const formatPaper = (name) => translate(name ? "paper.tiled" : "paper.whole", { name });
  setValue(getElement("size"), size);
  renderOptions(
    getElement("paper"),
    PAPERS.map((name) => [name, formatPaper(name)]),
    paper,
  );
  renderOptions(
    getElement("style"),
    styles.map((name) => [name, translate(`style.${name}`)]),
    style,
  );
  setText(
    getElement("download"),
    translate(tab.pendingRequest?.name === "print" ? "waiting" : "download"),
  );
}

function renderNotice({ notice, pendingRequest }, candidate) {
  const getText = (area) => (notice?.area === area ? translate(notice.key, notice.parameters) : "");
  setText(getElement("status"), pendingRequest ? translate("waiting") : getText("status"));
  getElement("copy-text").hidden = notice?.key !== "error.clipboard";
  setValue(getElement("copy-text"), candidate ? formatCouplet(candidate) : "");
  for (const element of document.querySelectorAll("[data-notice]")) {
    setText(element, getText(element.dataset.notice));
    if (element.textContent && notice !== renderedNotice)
      element.scrollIntoView({ block: "nearest" });
  }
  renderedNotice = notice;
}
