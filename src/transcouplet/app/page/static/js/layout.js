import { isHanCharacter } from "./couplet.js";

const MAX_SINGLE_COLUMN_LENGTH = 15;
const MAX_ROW_COUNT = 18;
const MAX_COLUMN_COUNT = 4; // more are not legible on a phone

// The grid of one line, shared by the preview and the PNG.
export function computeLayout({ upper, lower }) {
  const length = Math.max([...upper].length, [...lower].length);
  const columnCount =
    length <= MAX_SINGLE_COLUMN_LENGTH
      ? 1
      : Math.min(Math.max(Math.ceil(length / MAX_ROW_COUNT), 2), MAX_COLUMN_COUNT);
  const minRowCount = Math.ceil(length / columnCount);
  // Up to two more rows, if no column then starts with punctuation.
  const avoidsLeadingPunctuation = (rowCount) =>
    [...upper].every((character, index) => index % rowCount > 0 || isHanCharacter(character));
  const rowCounts = [minRowCount, minRowCount + 1, minRowCount + 2];
  return { columnCount, rowCount: rowCounts.find(avoidsLeadingPunctuation) ?? minRowCount };
}
