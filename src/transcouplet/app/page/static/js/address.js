// Serializes the active tab to the URL fragment, which browsers never send to a server.
import { SIDES, createCandidate, formatPattern, parseLocks } from "./couplet.js";
import {
  BROWSER_LANGUAGE,
  LANGUAGES,
  LENGTHS,
  MODES,
  SCRIPTS,
  TONE_OPTIONS,
  createTab,
  getActiveTab,
  state,
} from "./state.js";

const SEPARATOR = "|";
const MAX_CANDIDATE_COUNT = 50;

// Back undoes a "result" or a "navigation". A run of "draft" changes shares one entry with the
// result that follows it, so that each earlier result keeps the input that produced it.
export function saveAddress(change) {
  const fragment = `#${serializeState()}`;
  const wasDraft = Boolean(history.state?.isDraft);
  const isDraft = change === "draft" || (change === "update" && wasDraft);
  if (fragment === location.hash && (!wasDraft || isDraft)) return;
  const isNewEntry = change === "navigation" || (change !== "update" && !wasDraft);
  history[isNewEntry ? "pushState" : "replaceState"]({ isDraft }, "", fragment);
}

function serializeState() {
  const { mode, form, result } = getActiveTab();
  const parameters = new URLSearchParams({ mode });
  const setUnlessDefault = (name, value, defaultValue) => {
    if (value !== defaultValue) parameters.set(name, value);
  };
  setUnlessDefault("lang", state.language, BROWSER_LANGUAGE);
  setUnlessDefault("tones", state.tones, TONE_OPTIONS[0]);
  setUnlessDefault("script", state.script, SCRIPTS[0]);
  setUnlessDefault("show_tones", state.showTones, false);
  for (const [name, defaultValue] of Object.entries(createTab(mode).form)) {
    setUnlessDefault(name, form[name], defaultValue);
  }
  if (result) {
    setUnlessDefault("result_occasion", result.occasion, form.occasion);
    setUnlessDefault("result_line", result.line, "");
    setUnlessDefault("seed", result.seed, 0);
    setUnlessDefault("selected", result.selectedIndex, 0);
    for (const candidate of result.candidates) parameters.append("c", formatCandidate(candidate));
  }
  return parameters;
}

function formatCandidate(candidate) {
  const { upper, lower, scroll, placement, original } = candidate;
  const patterns = SIDES.map((side) => formatPattern(candidate, side));
  const fields = [upper, lower, scroll, ...patterns, placement, original?.upper, original?.lower];
  return fields.slice(0, fields.findLastIndex(Boolean) + 1).join(SEPARATOR);
}

function parseCandidate(text) {
  const [upper, lower, scroll = "", upperPattern, lowerPattern, placement, ...original] =
    text.split(SEPARATOR);
  return createCandidate({
    upper,
    lower,
    scroll,
    locks: parseLocks([upperPattern, lowerPattern]),
    placement: placement || null,
    original: original.length === 2 ? { upper: original[0], lower: original[1] } : null,
  });
}

const getParameters = () => new URLSearchParams(location.hash.slice(1));
const getChoice = (value, choices, fallback = choices[0]) =>
  choices.includes(value) ? value : fallback;

// Separate from loadAddress, because Back does not undo the language switch.
export function loadLanguage() {
  state.language = getChoice(getParameters().get("lang"), LANGUAGES, BROWSER_LANGUAGE);
}

// Replaces the tab that the fragment names. An invalid value falls back to its default.
export function loadAddress() {
  const parameters = getParameters();
  state.mode = getChoice(parameters.get("mode"), MODES);
  state.tones = getChoice(parameters.get("tones"), TONE_OPTIONS);
  state.script = getChoice(parameters.get("script"), SCRIPTS);
  state.showTones = parameters.has("show_tones");

  const tab = createTab(state.mode);
  const defaultLength = tab.form.length;
  for (const name of Object.keys(tab.form)) tab.form[name] = parameters.get(name) ?? tab.form[name];
  tab.form.length = getChoice(tab.form.length, LENGTHS, defaultLength);
  tab.isEdited = SIDES.some((side) => tab.form[side]);
  tab.result = parseResult(parameters, tab.form);
  getActiveTab().pendingRequest?.controller.abort();
  state.tabs[state.mode] = tab;
}

function parseResult(parameters, form) {
  const candidates = parameters
    .getAll("c")
    .slice(0, MAX_CANDIDATE_COUNT)
    .map(parseCandidate)
    .filter(({ upper, lower }) => upper && lower);
  if (candidates.length === 0) return null;
  return {
    occasion: parameters.get("result_occasion") ?? form.occasion,
    line: parameters.get("result_line") ?? "",
    seed: Number(parameters.get("seed")) || 0,
    candidates,
    selectedIndex: getChoice(Number(parameters.get("selected")), [...candidates.keys()]),
  };
}
