// Exports the selected couplet as text, PNG or PDF.
import { callApi } from "./api.js";
import { getHanCharacters } from "./couplet.js";
import { createElement, getElement } from "./dom.js";
import { drawCouplet } from "./picture.js";
import { getSelectedCandidate, state } from "./state.js";
import { runTask, showNotice } from "./tasks.js";

const MAX_FILE_STEM_LENGTH = 12;
const OBJECT_URL_LIFETIME_MILLISECONDS = 60_000;

export const formatCouplet = ({ upper, lower, scroll }) =>
  [upper, lower, ...(scroll ? [`横批：${scroll}`] : [])].join("\n");

export async function copyCouplet(tab) {
  try {
    await navigator.clipboard.writeText(formatCouplet(getSelectedCandidate(tab)));
  } catch {
    // The Clipboard API is unavailable to a page that another machine serves over plain HTTP.
    // This notice displays the text, which stays selected if execCommand fails too.
    showNotice(tab, "toolbar", "error.clipboard");
    getElement("copy-text").focus();
    getElement("copy-text").select();
    if (!document.execCommand("copy")) return;
    getElement("copy").focus();
  }
  showNotice(tab, "status", "copied");
}

export function savePicture(tab) {
  const candidate = getSelectedCandidate(tab);
  const canvas = drawCouplet(candidate, getComputedStyle(getElement("preview")));
  canvas.toBlob((blob) => downloadBlob(blob, candidate, "png"));
}

// Resolves to true on success.
export function downloadPdf(tab) {
  const candidate = getSelectedCandidate(tab);
  const { size, paper, style } = state.printOptions;
  const body = {
    upper: candidate.upper,
    lower: candidate.lower,
    scroll: candidate.scroll || undefined,
    size: size.trim() || undefined,
    paper: paper || undefined,
    style,
    script: state.script,
  };
  const run = async (signal) =>
    downloadBlob(await callApi("print", body, signal), candidate, "pdf");
  return runTask(tab, { name: "print", area: "print", change: "update", run });
}

function downloadBlob(blob, { upper }, extension) {
  const stem = getHanCharacters(upper).slice(0, MAX_FILE_STEM_LENGTH).join("");
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MILLISECONDS);
}
