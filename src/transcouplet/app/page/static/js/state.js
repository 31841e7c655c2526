// The single state object. The view is a function of it, and address.js serializes it.
import { SIDES } from "./couplet.js";

// "lower" and "upper" name the side to write.
export const MODES = ["compose", "lower", "upper", "check"];
export const LANGUAGES = ["zh", "en"];
export const TONE_OPTIONS = ["either", "modern", "classical", "none"];
export const SCRIPTS = ["auto", "simplified", "traditional"];
export const LENGTHS = ["4", "5", "6", "7", "4,4", "9", "4,7", "5,7"];
export const GENDERS = ["", "male", "female"];
export const BROWSER_LANGUAGE = navigator.language.startsWith("zh") ? "zh" : "en";

export const createTab = (mode) => ({
  mode,
  form: {
    occasion: mode === "compose" ? "spring_festival" : "",
    topics: "",
    names: "",
    heads: "",
    length: "7",
    year: "",
    age: "",
    gender: "",
    upper: "",
    lower: "",
    scroll: "", // only from pasted text
  },
  isEdited: false,
  result: null, // { occasion, line, seed, candidates, selectedIndex }
  pendingRequest: null, // { name, controller }
  notice: null, // { area, key, parameters, retry }
});

export const state = {
  mode: "compose",
  language: BROWSER_LANGUAGE,
  tones: "either",
  script: "auto",
  showTones: false,
  occasions: [], // [{ key, name }]
  printOptions: { size: "", paper: "A4", style: "red" },
  tabs: Object.fromEntries(MODES.map((mode) => [mode, createTab(mode)])),
};

export const getActiveTab = () => state.tabs[state.mode];
export const getSelectedCandidate = ({ result }) => result?.candidates[result.selectedIndex];
export const getOccasion = (tab) => tab.result?.occasion ?? tab.form.occasion;
export const isWriteMode = (mode) => SIDES.includes(mode);
export const getRewritableSides = (mode) => (isWriteMode(mode) ? [mode] : SIDES);
export const getVerdictKey = () => `${state.language} ${state.tones}`;

const listeners = [];

export function subscribe(listener) {
  listeners.push(listener);
}

// `change` is one of the kinds that address.js maps to history entries.
export function notifyListeners(change = "update") {
  for (const listener of listeners) listener(change);
}
