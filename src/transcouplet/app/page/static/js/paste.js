import { getHanCharacters } from "./couplet.js";
import { UserError } from "./i18n.js";

const LABELS = { 上: "upper", 下: "lower", 横: "scroll", 橫: "scroll" };
const LABEL = String.raw`[【\[（(]?([上下][联聯]|[横橫]批)(?:[】\]）)]\s*[:：]?|\s*[:：]|\s)`;
const LEADING_LABEL = new RegExp(`^${LABEL}\\s*`);
const MAX_UNLABELLED_SCROLL_LENGTH = 4;

// Splits text at line breaks, tabs and labels (上联：, 【下联】, 横批：) into
// { upper, lower, scroll }. Returns null for a single row. Unlabelled rows fill the free fields.
export function parsePastedCouplet(text) {
  const rows = text
    .replace(new RegExp(LABEL, "g"), (label) => `\n${label.trim()} `)
    .split(/[\r\n\t\u2028\u2029]+/)
    .map((row) => row.trim())
    .filter((row) => getHanCharacters(row).length > 0)
    .join("\n")
    .replace(new RegExp(`^(${LABEL})\\n`, "gm"), "$1") // a label on a row of its own
    .split("\n");
  if (rows.length < 2) return null;

  const couplet = {};
  const unlabelledRows = [];
  for (const row of rows) {
    const field = LABELS[row.match(LEADING_LABEL)?.[1][0]];
    if (field && !couplet[field]) couplet[field] = row.replace(LEADING_LABEL, "");
    else unlabelledRows.push(row);
  }
  couplet.upper ??= unlabelledRows.shift() ?? "";
  couplet.lower ??= unlabelledRows.shift() ?? "";
  if (unlabelledRows[0]?.length <= MAX_UNLABELLED_SCROLL_LENGTH) {
    couplet.scroll ??= unlabelledRows.shift();
  }
  if (unlabelledRows.length > 0) throw new UserError("error.rowCount", { count: rows.length });
  return { ...couplet, scroll: getHanCharacters(couplet.scroll ?? "").join("") };
}
