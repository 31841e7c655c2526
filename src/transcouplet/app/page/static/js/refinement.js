// Actions on a result: selecting, locking, rewriting, repairing and choosing a scroll.
import { callApi } from "./api.js";
import {
  OPPOSITE_SIDE,
  createCandidate,
  formatPattern,
  getHanCharacters,
  getLockableIndices,
  hasSameLines,
  preservesLocks,
} from "./couplet.js";
import { UserError } from "./i18n.js";
import { createSeed, createWriteRequest, fetchCandidates, fetchVerdict } from "./requests.js";
import { getSelectedCandidate, getVerdictKey, notifyListeners, state } from "./state.js";
import { reportError, runTask, showNotice } from "./tasks.js";

const SCROLL_COUNT = 10;

function setSelection(tab, candidate) {
  tab.result.selectedIndex = tab.result.candidates.indexOf(candidate);
  if (tab.mode !== "check") return;
  const { upper, lower, scroll } = candidate;
  Object.assign(tab.form, { upper, lower, scroll });
}

// Composed couplets are unrelated, so each has its own locks. Other candidates share theirs.
export function selectCandidate(tab, index) {
  const candidate = tab.result.candidates[index];
  const { locks, scroll } = getSelectedCandidate(tab);
  if (tab.mode !== "compose") Object.assign(candidate, { locks: structuredClone(locks), scroll });
  setSelection(tab, candidate);
  tab.notice = null;
  notifyListeners();
}

export function toggleLock(tab, side, index) {
  const candidate = getSelectedCandidate(tab);
  const character = [...candidate[side]][index];
  if (candidate.locks[side][index] === character) delete candidate.locks[side][index];
  else candidate.locks[side][index] = character;
  notifyListeners();
}

export function removeLock(tab, side, index) {
  delete getSelectedCandidate(tab).locks[side][index];
  tab.notice = null;
  notifyListeners();
}

export function removeAllLocks(tab) {
  getSelectedCandidate(tab).locks = { upper: {}, lower: {} };
  tab.notice = null;
  notifyListeners();
}

// Locks the characters of `text` from `startIndex` on, and rewrites the rest of the line.
// Returns the next lockable index: `startIndex` if `text` is rejected, undefined at the end.
export function insertLocks(tab, side, startIndex, text) {
  const candidate = getSelectedCandidate(tab);
  const characters = getHanCharacters(text);
  const indices = getLockableIndices(candidate, side).filter((index) => index >= startIndex);
  if (characters.length === 0 || characters.length > indices.length) {
    const key = characters.length === 0 ? "error.notHan" : "error.lockOverflow";
    showNotice(tab, "editor", key, { text, count: indices.length });
    return startIndex;
  }
  characters.forEach((character, offset) => (candidate.locks[side][indices[offset]] = character));
  rewriteLine(tab, side, { temperature: 0 });
  return indices[characters.length];
}

// Above temperature 0, selects a line that differs from the current one.
export function rewriteLine(tab, side, { temperature, area = "editor", line }) {
  const { result } = tab;
  const current = getSelectedCandidate(tab);
  const request = createWriteRequest(side, line ?? current[OPPOSITE_SIDE[side]], result.occasion, {
    pattern: formatPattern(current, side),
    temperature,
    seed: temperature ? createSeed() : undefined,
  });
  const run = async (signal) => {
    const answers = await fetchCandidates(request, signal);
    const selected = answers.find((answer) => !temperature || !hasSameLines(answer, current));
    if (!selected) throw new UserError("error.noAlternative");
    for (const answer of answers) {
      Object.assign(answer, { locks: structuredClone(current.locks), scroll: current.scroll });
    }
    result.candidates = mergeAnswers(tab, current, answers, selected);
    setSelection(tab, selected);
  };
  return runTask(tab, { name: `rewrite-${side}`, area, run });
}

function mergeAnswers({ mode, result: { candidates } }, current, answers, selected) {
  if (mode === "compose") return candidates.with(candidates.indexOf(current), selected);
  if (mode !== "check") return answers;
  // The user's own couplet stays first in the list.
  const { upper, lower } = candidates[0];
  for (const answer of answers) answer.original = { upper, lower };
  return [candidates[0], ...answers];
}

// Lists the repairs after the selected candidate, and selects the first.
export function repairCouplet(tab) {
  const { result } = tab;
  const current = getSelectedCandidate(tab);
  const run = async (signal) => {
    const options = { suggest: true, script: state.script };
    const { suggestions } = await fetchVerdict(current, signal, options);
    const repairs = suggestions
      .filter((suggestion) => preservesLocks(current, suggestion))
      .map(({ upper, lower }) =>
        createCandidate({
          upper,
          lower,
          scroll: current.scroll,
          locks: structuredClone(current.locks),
          original: { upper: current.upper, lower: current.lower },
        }),
      );
    if (repairs.length === 0) {
      throw new UserError(suggestions.length ? "error.repairsLocked" : "error.noRepair");
    }
    result.candidates = result.candidates.flatMap((candidate) => {
      if (candidate === current) return [current, ...repairs];
      return repairs.some((repair) => hasSameLines(repair, candidate)) ? [] : [candidate];
    });
    setSelection(tab, repairs[0]);
  };
  return runTask(tab, { name: "repair", area: "verdict", run });
}

export function setScroll(tab, text) {
  const characters = getHanCharacters(text);
  getSelectedCandidate(tab).scroll = characters.join("");
  tab.notice = null;
  if (characters.length === [...text].length) notifyListeners();
  else showNotice(tab, "editor", "error.notHan", { text });
}

// Cycles through the best-ranked scrolls.
export function selectNextScroll(tab) {
  const candidate = getSelectedCandidate(tab);
  const { upper, lower } = candidate;
  const occasion = tab.result.occasion || undefined;
  const run = async (signal) => {
    const body = { upper, lower, occasion, n: SCROLL_COUNT, script: state.script };
    const { scrolls } = await callApi("scroll", body, signal);
    if (scrolls.length === 0) throw new UserError("error.noResult");
    candidate.scroll = scrolls[(scrolls.indexOf(candidate.scroll) + 1) % scrolls.length];
  };
  return runTask(tab, { name: "scroll", area: "editor", change: "update", run });
}

// Requests the selected candidate's verdict if it has none for the current language and tones.
export async function refreshVerdict(tab) {
  const candidate = getSelectedCandidate(tab);
  const verdictKey = getVerdictKey();
  if (!candidate || candidate.verdictKey === verdictKey) return;
  // Only the server translates notes, so their request, which is deterministic, is repeated.
  const request = candidate.notes.length > 0 && candidate.request;
  Object.assign(candidate, { verdictKey, verdict: null });
  try {
    const verdict = await fetchVerdict(candidate);
    const repeated = request ? await fetchCandidates(request) : [];
    if (candidate.verdictKey !== verdictKey) return;
    candidate.notes = repeated.find((other) => hasSameLines(other, candidate))?.notes ?? [];
    candidate.verdict = verdict;
  } catch (error) {
    if (candidate.verdictKey !== verdictKey) return;
    reportError(tab, "verdict", error);
  }
  notifyListeners();
}
