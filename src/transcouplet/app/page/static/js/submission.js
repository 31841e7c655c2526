// Actions of the form: switching tabs, editing fields and submitting.
import { OPPOSITE_SIDE, SIDES, createCandidate } from "./couplet.js";
import { parsePastedCouplet } from "./paste.js";
import { rewriteLine } from "./refinement.js";
import {
  createComposeRequest,
  createSeed,
  createWriteRequest,
  fetchCandidates,
  fetchVerdict,
  requireLine,
} from "./requests.js";
import {
  getActiveTab,
  getOccasion,
  getSelectedCandidate,
  getVerdictKey,
  isWriteMode,
  notifyListeners,
  state,
} from "./state.js";
import { reportError, runTask } from "./tasks.js";

// A tab that the user has not edited receives the displayed couplet, to be answered or checked.
export function switchMode(mode) {
  const previousTab = getActiveTab();
  const candidate = getSelectedCandidate(previousTab);
  const tab = state.tabs[mode];
  if (candidate && mode !== "compose" && !tab.isEdited) {
    for (const side of SIDES) tab.form[side] = side === mode ? "" : candidate[side];
    tab.form.occasion = getOccasion(previousTab);
    tab.form.scroll = candidate.scroll;
  }
  state.mode = mode;
  notifyListeners("navigation");
}

export function setField(tab, name, value) {
  tab.form[name] = value;
  if (SIDES.includes(name)) tab.form.scroll = "";
  tab.isEdited = true;
  notifyListeners("draft");
}

// Returns false if `text` is a single line, which the browser pastes as usual.
export function pasteCouplet(text) {
  try {
    const couplet = parsePastedCouplet(text);
    if (!couplet) return false;
    const change = state.mode === "check" ? "draft" : "navigation";
    const tab = state.tabs.check;
    Object.assign(tab.form, couplet, { occasion: getActiveTab().form.occasion });
    tab.pendingRequest?.controller.abort();
    Object.assign(tab, { isEdited: true, result: null, notice: null });
    state.mode = "check";
    notifyListeners(change);
  } catch (error) {
    reportError(getActiveTab(), "form", error);
    notifyListeners();
  }
  return true;
}

// Resolves to true on success. With the previous `seed`, composing repeats its last sample.
export function submitForm(tab, seed = createSeed()) {
  const { mode, result } = tab;
  const form = { ...tab.form };
  const line = isWriteMode(mode) ? form[OPPOSITE_SIDE[mode]] : "";
  tab.isEdited = true;
  if (line && line === result?.line) {
    result.occasion = form.occasion;
    return rewriteLine(tab, mode, { temperature: 0, area: "form", line });
  }
  return runTask(tab, {
    name: "submit",
    area: "form",
    run: async (signal) => {
      const candidates = await fetchFormCandidates(mode, form, seed, signal);
      tab.result = {
        occasion: form.occasion,
        line,
        seed: mode === "compose" ? seed : 0,
        candidates,
        selectedIndex: 0,
      };
    },
    // The previous verdict would read as the verdict on the rejected input. Back restores it.
    onError: () => (tab.result = null),
  });
}

async function fetchFormCandidates(mode, form, seed, signal) {
  if (mode === "compose") return fetchCandidates(createComposeRequest(form, seed), signal);
  if (mode === "check") {
    const [upper, lower] = SIDES.map((side) => requireLine(form, side));
    const verdictKey = getVerdictKey();
    const verdict = await fetchVerdict({ upper, lower }, signal);
    const lines = { upper: verdict.upper.text, lower: verdict.lower.text };
    return [createCandidate({ ...lines, scroll: form.scroll, verdict, verdictKey })];
  }
  const line = requireLine(form, OPPOSITE_SIDE[mode]);
  return fetchCandidates(createWriteRequest(mode, line, form.occasion), signal);
}
