// Keeps the words of a picture readable at any scale. Those that are too small grow, if there is room, or else are left out.

const SMALLEST = 10.05;
// How many times words may grow, the faint names of squares apart, and how far words may be narrowed to fit a piece.
const MOST_GROWTH = { faint: 2.5, other: 3.6 };
const NARROWEST = 0.78;
// What words measured as they came, which holds while their picture lies as it did.
const measures = new WeakMap();

const overlap = (one, other) => one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

// A line's box is taller than its letters.
function grown({ left, top, width, height }, across, down, lean) {
  const [x, y] = [left + width / 2, top + (height * (1 + lean * (down - 1))) / 2];
  const [reach, rise] = [(width * across) / 2, (height * down * 0.72) / 2];
  return { left: x - reach, right: x + reach, top: y - rise, bottom: y + rise };
}

function measured(words, svg) {
  const text = words.matches("text") ? words : words.querySelector("text");
  const scale = text?.getScreenCTM();
  if (!scale) return [];
  const body = words.closest(".piece") ?? (svg.matches(".board") ? null : svg);
  const rim = body && (body.querySelector(".rim") ?? body).getBoundingClientRect();
  const size = text.getAttribute("font-size") * Math.hypot(scale.a, scale.b);
  const isFaint = words.matches(".faint");
  // A place's name grows downward and its badges upward, away from its pieces.
  const lean = body || isFaint ? 0 : words.closest(".badges") ? -1 : 1;
  return [{ words, size, body, box: words.getBoundingClientRect(), room: rim?.width, isFaint, lean }];
}

function fit(labels) {
  const taken = [];
  for (const { words, size, body, box, room, isFaint, lean } of labels.toSorted((one, other) => one.isFaint - other.isFaint || other.size - one.size)) {
    const down = Math.max(1, SMALLEST / size);
    // The map's key grows along its foot.
    if (words.matches(".key")) {
      words.classList.toggle("illegible", down > 1 && box.left + box.width * down > words.ownerSVGElement.getBoundingClientRect().right);
      Object.assign(words.style, { scale: down, transformOrigin: "0% 60%" });
      continue;
    }
    // How many a stack has matters more than its face.
    if (words.closest(".copies") && down <= MOST_GROWTH.other) {
      Object.assign(words.style, { scale: down, transformOrigin: "60% 50%" });
      continue;
    }
    const across = body && down > 1 ? Math.min(down, (room * (words.querySelector("rect") ? 1.3 : 0.92)) / box.width) : down;
    const area = { ...grown(box, across, down, lean), body };
    const isClear = () => !taken.some((other) => other.body === body && overlap(area, other));
    const fits = down === 1 || (across >= down * NARROWEST && down <= MOST_GROWTH[isFaint ? "faint" : "other"] && isClear());
    words.classList.toggle("illegible", !fits);
    if (fits) taken.push(area);
    if (fits && down > 1) Object.assign(words.style, { scale: `${across} ${down}`, transformOrigin: `50% ${50 - 50 * lean}%` });
  }
}

const labelsOf = (svg) => [...svg.querySelectorAll(".key, .tag, text")].filter((words) => !words.parentNode.closest(".key, .tag"));

// All are measured before any is changed, so that the page is laid out once.
export function makeLegible(...pictures) {
  const viewOf = (svg) => svg.getAttribute("viewBox") + JSON.stringify(svg.getBoundingClientRect());
  const stale = pictures.map((svg) => [svg, viewOf(svg)]).flatMap(([svg, view]) =>
    labelsOf(svg).filter((words) => measures.get(words)?.view !== view).map((words) => ({ words, svg, view })));
  for (const { words } of stale) {
    words.classList.remove("illegible");
    words.style.removeProperty("scale");
  }
  for (const { words, svg, view } of stale) measures.set(words, { view, labels: measured(words, svg) });
  for (const svg of pictures) fit(labelsOf(svg).flatMap((words) => measures.get(words).labels));
}
