const frames = [...document.querySelectorAll(".f")].map((node) => ({
  node,
  x: parseFloat(node.getAttribute("x")),
  width: parseFloat(node.getAttribute("width")),
  depth: Number(node.dataset.depth),
  name: node.querySelector("text").textContent.toLowerCase(),
  source: (node.dataset.source ?? "").toLowerCase(),
  detail: node.querySelector("title").textContent,
}));
const slack = 0.002; // positions are rounded
const within = (inner, outer) =>
  inner.depth >= outer.depth &&
  inner.x >= outer.x - slack &&
  inner.x + inner.width <= outer.x + outer.width + slack;

// The frames that have been zoomed to, from the root.
const steps = [frames[0]];

function zoomIn(chosen) {
  if (chosen !== steps.at(-1)) steps.push(chosen);
  show(chosen);
  moveStop(chosen, true);
}

function zoomBack() {
  if (steps.length > 1) steps.pop();
  show(steps.at(-1));
}

// The callers of the chosen frame stay, dimmed.
function show(chosen) {
  document.getElementById("reset").disabled = steps.length === 1;
  for (const f of frames) {
    const caller = f !== chosen && within(chosen, f);
    f.node.style.display = caller || within(f, chosen) ? "" : "none";
    f.node.classList.toggle("above", caller);
    f.node.setAttribute("x", (caller ? 0 : (100 * (f.x - chosen.x)) / chosen.width) + "%");
    f.node.setAttribute("width", (caller ? 100 : (100 * f.width) / chosen.width) + "%");
  }
  hideCutNumbers();
  if (stop.node.style.display === "none") moveStop(chosen);
}

// A part of a line number would read as another line.
function hideCutNumbers() {
  if (window.innerWidth === 0) return; // a frame of a page may not have its width yet
  for (const f of frames) {
    const text = f.node.querySelector("text[text-anchor]");
    const pixels = (parseFloat(f.node.getAttribute("width")) * window.innerWidth) / 100;
    if (text) text.style.visibility = pixels < 8 * f.name.split(":").pop().length + 3 ? "hidden" : "";
  }
}

function search(text) {
  let share = 0;
  let outermost = null; // frames are in depth-first order
  for (const f of frames) {
    const found = text !== "" && (f.name.includes(text) || f.source.includes(text));
    f.node.classList.toggle("found", found);
    if (found && !(outermost && within(f, outermost))) {
      outermost = f;
      share += f.width;
    }
  }
  document.getElementById("matched").textContent = text ? share.toFixed(1) + "% matched" : "";
}

// The figures stand just under their frame, on whichever side it is, or over it if they would be cut off.
function describe(f) {
  const tip = document.getElementById("tip");
  const detail = document.getElementById("detail");
  detail.style.float = parseFloat(f.node.getAttribute("x")) > 50 ? "right" : "left";
  detail.textContent = f.detail;
  const top = Number(f.node.getAttribute("y"));
  const bottom = top + Number(f.node.getAttribute("height"));
  const needed = detail.offsetHeight + 4; // with its margins
  const room = Number(document.documentElement.getAttribute("height")) - bottom;
  tip.setAttribute("y", needed <= room ? bottom : Math.max(0, top - needed));
  tip.setAttribute("visibility", "visible");
}

// Only one frame at a time is a stop for Tab. The arrow keys go on from it.
let stop = frames[0];

function moveStop(f, focus = false) {
  f.node.setAttribute("tabindex", 0);
  if (focus) f.node.focus();
  if (stop !== f) stop.node.removeAttribute("tabindex");
  stop = f;
}

function neighbour(from, key) {
  const shown = frames.filter((f) => f.node.style.display !== "none");
  const row = shown.filter((f) => f.depth === from.depth);
  const callees = shown.filter((f) => f.depth === from.depth + 1 && within(f, from));
  return {
    ArrowLeft: row[row.indexOf(from) - 1],
    ArrowRight: row[row.indexOf(from) + 1],
    ArrowUp: callees.sort((a, b) => b.width - a.width)[0],
    ArrowDown: shown.find((f) => f.depth === from.depth - 1 && within(from, f)),
  }[key];
}

function press(f, event) {
  const next = neighbour(f, event.key);
  if (event.key.startsWith("Arrow") || event.key === " ") event.preventDefault();
  if (event.key === "Enter" || event.key === " ") zoomIn(f);
  if (next) moveStop(next, true);
}

frames[0]?.node.setAttribute("tabindex", 0);
for (const f of frames) {
  f.node.addEventListener("click", () => zoomIn(f));
  f.node.addEventListener("pointerenter", () => describe(f));
  f.node.addEventListener("pointerleave", (e) => e.pointerType === "mouse" && document.getElementById("tip").setAttribute("visibility", "hidden"));
  f.node.addEventListener("keydown", (event) => press(f, event));
}
document.addEventListener("focusin", (e) => frames.filter((f) => f.node === e.target).forEach(describe));
document.getElementById("search").addEventListener("input", (e) => search(e.target.value.toLowerCase()));
document.getElementById("reset").addEventListener("click", zoomBack);
new ResizeObserver(hideCutNumbers).observe(document.querySelector("header"));
hideCutNumbers();
document.addEventListener("keydown", (e) => e.key === "Escape" && zoomBack());
