import { LANGUAGES, state } from "./state.js";
import { STRINGS } from "./strings.js";

export const hasTranslation = (key) => Object.hasOwn(STRINGS, key);

export const translate = (key, parameters = {}) =>
  STRINGS[key][LANGUAGES.indexOf(state.language)].replace(
    /\{(\w+)\}/g,
    (_, name) => parameters[name],
  );

// An expected failure. It holds a key of STRINGS, so that it follows the language switch.
export class UserError extends Error {
  constructor(key, parameters = {}) {
    super(key);
    this.key = key;
    this.parameters = parameters;
  }
}
