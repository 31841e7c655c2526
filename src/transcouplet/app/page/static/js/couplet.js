// Pure functions on a candidate: a couplet with its locked characters.
export const SIDES = ["upper", "lower"];
export const OPPOSITE_SIDE = { upper: "lower", lower: "upper" };
const WILDCARD = "_";

export const isHanCharacter = (character = "") => /\p{Script=Han}/u.test(character);
export const getHanCharacters = (text) => [...text].filter(isHanCharacter);

export const createCandidate = (fields) => ({
  upper: "",
  lower: "",
  scroll: "", // the horizontal scroll (横批)
  locks: { upper: {}, lower: {} }, // for each side, code point index -> character
  placement: null,
  original: null, // the { upper, lower } that this candidate revises
  notes: [],
  request: null, // the API request that produced `notes`
  verdict: null,
  verdictKey: null, // the settings under which `verdict` was requested
  ...fields,
});

export const hasSameLines = (first, second) => SIDES.every((side) => first[side] === second[side]);

// A rewritten line takes its length and punctuation from the opposite line.
export const getTemplate = (candidate, side) => [...candidate[OPPOSITE_SIDE[side]]];

export const getLockableIndices = (candidate, side) =>
  getTemplate(candidate, side).flatMap((character, index) =>
    isHanCharacter(character) ? [index] : [],
  );

// The `pattern` of /api/write, or undefined if `side` has no lock.
export function formatPattern(candidate, side) {
  const locks = candidate.locks[side];
  if (Object.keys(locks).length === 0) return undefined;
  return getTemplate(candidate, side)
    .map((character, index) => (isHanCharacter(character) ? (locks[index] ?? WILDCARD) : character))
    .join("");
}

const parsePattern = (pattern = "") =>
  Object.fromEntries([...[...pattern].entries()].filter(([, symbol]) => isHanCharacter(symbol)));

export const parseLocks = ([upperPattern, lowerPattern] = []) => ({
  upper: parsePattern(upperPattern),
  lower: parsePattern(lowerPattern),
});

// Whether `revision` keeps every character of `candidate` that is shown as locked.
export const preservesLocks = (candidate, revision) =>
  SIDES.every((side) => {
    const [before, after] = [[...candidate[side]], [...revision[side]]];
    return Object.entries(candidate.locks[side]).every(
      ([index, character]) => before[index] !== character || after[index] === character,
    );
  });

// The 1-based position of `characters[index]`, not counting punctuation.
export const getOrdinal = (characters, index) =>
  characters.slice(0, index + 1).filter(isHanCharacter).length;
