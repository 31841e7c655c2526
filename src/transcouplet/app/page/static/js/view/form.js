import {
  createElement,
  getElement,
  patchChildren,
  renderOptions,
  setText,
  setValue,
} from "../dom.js";
import { hasTranslation, translate } from "../i18n.js";
import { usesPerson, usesYear } from "../requests.js";
import { GENDERS, LENGTHS, SCRIPTS, TONE_OPTIONS, state } from "../state.js";

const TEXT_FIELDS = ["topics", "names", "heads", "year", "age", "upper", "lower"];

export function renderForm({ mode, form, pendingRequest }) {
  getElement("form").elements.mode.value = mode;
  for (const element of document.querySelectorAll("[data-modes]")) {
    element.hidden = !element.dataset.modes.split(" ").includes(mode);
  }
  getElement("year-field").hidden = mode !== "compose" || !usesYear(form);
  for (const id of ["age-field", "gender-field"]) {
    getElement(id).hidden = mode !== "compose" || !usesPerson(form);
  }
  for (const name of TEXT_FIELDS) setValue(getElement(name), form[name]);
  renderSelect("length", LENGTHS, form.length);
  renderSelect("gender", GENDERS, form.gender);
  renderSelect("tones", TONE_OPTIONS, state.tones);
  renderSelect("script", SCRIPTS, state.script);
  renderOccasions(form.occasion);

  const submitKey = pendingRequest?.name === "submit" ? "waiting" : `submit.${mode}`;
  setText(getElement("submit"), translate(submitKey));
}

function renderSelect(name, values, selectedValue) {
  const labels = values.map((value) => [value, translate(`${name}.${value}`)]);
  renderOptions(getElement(name), labels, selectedValue);
}

function renderOccasions(selectedKey) {
  // A model may have occasions of its own, which keep the server's name.
  const labels = [...state.occasions, { key: "" }].map(({ key, name }) => [
    key,
    hasTranslation(`occasion.${key}`) ? translate(`occasion.${key}`) : name,
  ]);
  renderOptions(getElement("occasion"), labels, selectedKey);
  const createButton = ([value, text]) =>
    createElement(
      "label",
      {},
      createElement("input", {
        type: "radio",
        name: "occasion",
        value,
        checked: value === selectedKey,
      }),
      createElement("span", {}, text),
    );
  patchChildren(getElement("occasions"), labels.map(createButton));
}
