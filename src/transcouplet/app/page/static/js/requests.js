// Builds API requests from a tab, and converts the responses to candidates.
import { callApi } from "./api.js";
import { OPPOSITE_SIDE, createCandidate, parseLocks } from "./couplet.js";
import { UserError } from "./i18n.js";
import { getVerdictKey, state } from "./state.js";

const CANDIDATE_COUNT = 5;

export const createSeed = () => Math.floor(Math.random() * 1e6);

// A field that only one occasion uses is hidden, and not sent, for the others.
export const usesYear = (form) => form.occasion === "spring_festival";
export const usesPerson = (form) => ["birthday", "elegy"].includes(form.occasion);

const splitWords = (text) => text.split(/[\s\p{P}+＋]+/u).filter(Boolean);

function parseInteger(form, name) {
  const text = form[name]
    .normalize("NFKC")
    .trim()
    .replace(/\s*[年岁歲]$/, "");
  if (!text) return undefined;
  if (!/^\d+$/.test(text)) throw new UserError(`error.${name}`, { value: form[name] });
  return Number(text);
}

export function requireLine(form, side) {
  if (!form[side].trim()) throw new UserError(`error.empty.${side}`, { side });
  return form[side];
}

const getSharedOptions = (occasion) => ({
  occasion: occasion || undefined,
  n: CANDIDATE_COUNT,
  tones: state.tones,
  script: state.script,
});

export function createComposeRequest(form, seed) {
  const clauseLengths = form.length.split(",").map(Number);
  const body = {
    ...getSharedOptions(form.occasion),
    topics: splitWords(form.topics),
    names: splitWords(form.names),
    heads: splitWords(form.heads).join("") || undefined,
    length: clauseLengths.length === 1 ? clauseLengths[0] : clauseLengths,
    year: usesYear(form) ? parseInteger(form, "year") : undefined,
    age: usesPerson(form) ? parseInteger(form, "age") : undefined,
    gender: (usesPerson(form) && form.gender) || undefined,
    seed,
  };
  return { endpoint: "compose", body };
}

// `side` is the side to write, and `line` the opposite one.
export function createWriteRequest(side, line, occasion, options = {}) {
  const body = { ...getSharedOptions(occasion), line, upper: side === "upper", ...options };
  return { endpoint: "write", body };
}

export async function fetchCandidates(request, signal) {
  const verdictKey = getVerdictKey();
  const response = await callApi(request.endpoint, request.body, signal);
  const couplets =
    response.couplets ??
    response.answers.map((answer) => convertAnswer(answer, request.body.upper));
  if (couplets.length === 0) throw new UserError("error.noResult");
  return couplets.map(({ upper, lower, scroll, patterns, placement, notes, check }) =>
    createCandidate({
      upper,
      lower,
      scroll: scroll ?? "",
      locks: parseLocks(patterns), // the names and first characters of a composed couplet
      placement,
      notes,
      request,
      verdict: check,
      verdictKey,
    }),
  );
}

// Converts an answer of /api/write to the shape of a couplet of /api/compose.
function convertAnswer(answer, isUpper) {
  const side = isUpper ? "upper" : "lower";
  const { ok, system, findings, notes, given } = answer;
  const check = { ok, system, findings, [side]: answer, [OPPOSITE_SIDE[side]]: given };
  return { upper: check.upper.text, lower: check.lower.text, notes, check };
}

export const fetchVerdict = ({ upper, lower }, signal, options = {}) =>
  callApi("check", { upper, lower, tones: state.tones, ...options }, signal);
