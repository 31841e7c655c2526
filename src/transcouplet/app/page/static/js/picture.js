// Draws a couplet on a canvas. Lengths are in character cells unless they say pixels.
import { createElement } from "./dom.js";
import { computeLayout } from "./layout.js";

const MAX_CANVAS_PIXELS = 4096; // phones reject much larger canvases
const MAX_CELL_PIXELS = 160;
const MARGIN = 0.8;
const PADDING = 0.35;
const COLUMN_WIDTH = 1.1;
const LINE_GAP = 2.4;
const SCROLL_GAP = 0.45;

// `style` is the preview's computed style, which holds the occasion's colours.
export function drawCouplet(candidate, style) {
  const { columnCount, rowCount } = computeLayout(candidate);
  const scroll = [...candidate.scroll];
  const lineWidth = columnCount * COLUMN_WIDTH + 2 * PADDING;
  const lineHeight = rowCount + 2 * PADDING;
  const scrollWidth = scroll.length * COLUMN_WIDTH + 2 * PADDING;
  const scrollHeight = 1 + 2 * PADDING;
  const lineTop = MARGIN + (scroll.length > 0 ? scrollHeight + SCROLL_GAP : 0);
  const width = Math.max(2 * lineWidth + LINE_GAP, scrollWidth) + 2 * MARGIN;
  const height = lineTop + lineHeight + MARGIN;
  const cellPixels = Math.min(MAX_CELL_PIXELS, MAX_CANVAS_PIXELS / Math.max(width, height));
  const toPixels = (...lengths) => lengths.map((length) => Math.round(length * cellPixels));

  const [canvasWidth, canvasHeight] = toPixels(width, height);
  const canvas = createElement("canvas", { width: canvasWidth, height: canvasHeight });
  const context = canvas.getContext("2d");
  context.fillStyle = style.getPropertyValue("--backdrop");
  context.fillRect(0, 0, canvasWidth, canvasHeight);
  context.font = `700 ${0.78 * cellPixels}px ${style.getPropertyValue("--couplet-font")}`;
  context.strokeStyle = style.getPropertyValue("--strip-border");
  context.lineWidth = cellPixels / 80;

  // `getCell(index)` gives a character's [column, row].
  function drawStrip(characters, [left, top, stripWidth, stripHeight], getCell) {
    context.fillStyle = style.getPropertyValue("--strip");
    context.fillRect(...toPixels(left, top, stripWidth, stripHeight));
    context.strokeRect(...toPixels(left + 0.1, top + 0.1, stripWidth - 0.2, stripHeight - 0.2));
    context.fillStyle = style.getPropertyValue("--strip-text");
    characters.forEach((character, index) => {
      const [column, row] = getCell(index);
      const x = left + PADDING + (column + 0.5) * COLUMN_WIDTH;
      drawCenteredCharacter(context, character, ...toPixels(x, top + PADDING + row + 0.5));
    });
  }

  // Columns run from the outer edge inward (龙门对).
  const upperLeft = width - MARGIN - lineWidth;
  drawStrip([...candidate.upper], [upperLeft, lineTop, lineWidth, lineHeight], (index) => [
    columnCount - 1 - Math.floor(index / rowCount),
    index % rowCount,
  ]);
  drawStrip([...candidate.lower], [MARGIN, lineTop, lineWidth, lineHeight], (index) => [
    Math.floor(index / rowCount),
    index % rowCount,
  ]);
  if (scroll.length > 0) {
    const bounds = [(width - scrollWidth) / 2, MARGIN, scrollWidth, scrollHeight];
    drawStrip(scroll, bounds, (index) => [scroll.length - 1 - index, 0]);
  }
  return canvas;
}

// Centres the bounding box, because a punctuation glyph sits in a corner of its em square.
function drawCenteredCharacter(context, character, x, y) {
  const metrics = context.measureText(character);
  context.fillText(
    character,
    x + (metrics.actualBoundingBoxLeft - metrics.actualBoundingBoxRight) / 2,
    y + (metrics.actualBoundingBoxAscent - metrics.actualBoundingBoxDescent) / 2,
  );
}
