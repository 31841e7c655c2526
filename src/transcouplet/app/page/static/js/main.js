// Entry point: binds DOM events to actions, and the state to the view and the address.
import { loadAddress, loadLanguage, saveAddress } from "./address.js";
import { callApi } from "./api.js";
import { SIDES, getLockableIndices } from "./couplet.js";
import { addCommitListener, getElement, isCompositionKey } from "./dom.js";
import { copyCouplet, downloadPdf, savePicture } from "./export.js";
import * as refinement from "./refinement.js";
import {
  getActiveTab,
  getOccasion,
  getSelectedCandidate,
  notifyListeners,
  state,
  subscribe,
} from "./state.js";
import { pasteCouplet, setField, submitForm, switchMode } from "./submission.js";
import { reportError } from "./tasks.js";
import { renderPage, scrollToResult } from "./view/page.js";

const listen = (id, type, listener) => getElement(id).addEventListener(type, listener);
const onClick = (id, action) => listen(id, "click", () => action(getActiveTab()));

// Calls `action(tab, side, index)` for a click on a button inside the element.
function onButtonClick(id, action) {
  listen(id, "click", ({ target }) => {
    const button = target.closest("button");
    if (button) action(getActiveTab(), button.dataset.side, Number(button.dataset.index));
  });
}

function bindForm() {
  listen("form", "submit", async (event) => {
    event.preventDefault();
    const tab = getActiveTab();
    const isSuccess = await submitForm(tab);
    if (tab !== getActiveTab()) return;
    if (isSuccess) scrollToResult();
    else if (tab.notice?.parameters.side) getElement(tab.notice.parameters.side).focus();
  });
  addCommitListener(getElement("form"), ({ name, value, nodeName }) => {
    const tab = getActiveTab();
    if (name === "mode") return switchMode(value);
    // An on-screen keyboard inserts its clipboard without a paste event.
    if (value.includes("\n") && pasteCouplet(value)) return;
    if (name in tab.form) setField(tab, name, value.replaceAll("\n", ""));
    else {
      state[name] = value; // tones or script
      notifyListeners("draft");
    }
    const isOption = nodeName === "SELECT" && ["tones", "script", "occasion"].includes(name);
    if (isOption && (tab.result || tab.pendingRequest)) submitForm(tab, tab.result?.seed);
  });
  for (const side of SIDES) {
    listen(side, "keydown", (event) => {
      if (event.key !== "Enter" || isCompositionKey(event)) return;
      event.preventDefault();
      getElement("form").requestSubmit();
    });
    listen(side, "paste", (event) => {
      if (!pasteCouplet(event.clipboardData.getData("text"))) return;
      event.preventDefault();
      getElement(side).focus();
    });
  }
}

function bindLockInputs() {
  const focusInput = (side, index) => getElement(`lock-${side}-${index}`)?.focus();
  listen("locks", "focusin", ({ target }) => target.select?.());
  addCommitListener(getElement("locks"), (input, text) => {
    const [tab, { side }, index] = [getActiveTab(), input.dataset, Number(input.dataset.index)];
    if (text === null) return refinement.removeLock(tab, side, index);
    if (!text.trim()) return notifyListeners(); // a space, or a cancelled composition
    const nextIndex = refinement.insertLocks(tab, side, index, text);
    if (nextIndex === undefined) getElement(`rewrite-${side}`).focus();
    else focusInput(side, nextIndex);
  });
  listen("locks", "keydown", (event) => {
    const { key, target } = event;
    if (target.nodeName !== "INPUT" || isCompositionKey(event)) return;
    const [tab, { side, index }] = [getActiveTab(), target.dataset];
    const indices = getLockableIndices(getSelectedCandidate(tab), side);
    const position = indices.indexOf(Number(index));
    if (key === "Enter") refinement.rewriteLine(tab, side, { temperature: 1 });
    else if (key === "ArrowRight") focusInput(side, indices[position + 1]);
    else if (key === "ArrowLeft" || (key === "Backspace" && !target.value)) {
      focusInput(side, indices[position - 1]);
    } else return;
    // Backspace goes on to delete the newly focused input's character.
    if (key !== "Backspace") event.preventDefault();
  });
}

function bindResult() {
  listen("candidates", "change", ({ target }) =>
    refinement.selectCandidate(getActiveTab(), Number(target.value)),
  );
  onButtonClick("couplet", refinement.toggleLock);
  onButtonClick("locks", (tab, side) => refinement.rewriteLine(tab, side, { temperature: 1 }));
  onButtonClick("verdict", async (tab) => {
    // The repair button disappears with the findings, so the focus moves to the selected repair.
    if (await refinement.repairCouplet(tab)) {
      getElement("candidates").querySelector(":checked")?.focus();
    }
  });
  onClick("unlock", refinement.removeAllLocks);
  onClick("next-scroll", refinement.selectNextScroll);
  addCommitListener(getElement("scroll"), ({ value }) =>
    refinement.setScroll(getActiveTab(), value),
  );
  listen("show-tones", "change", ({ target }) => {
    state.showTones = target.checked;
    notifyListeners();
  });
}

function bindExport() {
  const dialog = getElement("print-dialog");
  onClick("copy", copyCouplet);
  onClick("save", savePicture);
  onClick("print", (tab) => {
    if (getOccasion(tab) === "elegy") state.printOptions.style = "elegy";
    else if (state.printOptions.style === "elegy") state.printOptions.style = "red";
    tab.notice = null;
    notifyListeners();
    dialog.showModal();
  });
  onClick("close-print", () => dialog.close());
  dialog.addEventListener("close", () => {
    const { pendingRequest } = getActiveTab();
    if (pendingRequest?.name === "print") pendingRequest.controller.abort();
  });
  addCommitListener(dialog, ({ name, value }) => (state.printOptions[name] = value));
  listen("print-form", "submit", async (event) => {
    event.preventDefault();
    if (await downloadPdf(getActiveTab())) dialog.close();
  });
}

function switchLanguage() {
  state.language = state.language === "zh" ? "en" : "zh";
  notifyListeners();
  // Only the server can translate its own error, so the rejected request is repeated.
  for (const tab of Object.values(state.tabs)) {
    if (tab.notice?.key !== "error.detail") continue;
    const { retry } = tab.notice;
    tab.notice = null;
    retry?.();
  }
}

async function loadOccasions() {
  try {
    state.occasions = (await callApi("occasions")).occasions;
    // A model may lack the default occasion.
    const { form } = state.tabs.compose;
    if (!state.occasions.some(({ key }) => key === form.occasion)) form.occasion = "";
  } catch (error) {
    reportError(getActiveTab(), "form", error);
  }
  notifyListeners();
}

subscribe(() => refinement.refreshVerdict(getActiveTab()));
subscribe(renderPage);
subscribe(saveAddress);
bindForm();
bindLockInputs();
bindResult();
bindExport();
onClick("language", switchLanguage);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && isCompositionKey(event)) event.preventDefault();
});
window.addEventListener("popstate", () => {
  getElement("print-dialog").close();
  loadAddress();
  notifyListeners();
});

loadLanguage();
loadAddress();
notifyListeners();
if (getActiveTab().result) scrollToResult();
loadOccasions();
