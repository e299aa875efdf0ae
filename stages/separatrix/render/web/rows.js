// A row's details, reached by pointing, tapping, the arrow keys, or the list of wrong rows.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [tip, ring] = [byId("tip"), byId("ring")];

// In pixels of the screen, however far the page is zoomed.
const REACH = 22; // a row further from the pointer is not picked
const WRONG_REACH = 12; // a wrong row this near is picked before any right one
const GAP = 16;
const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

// The rows on offer and the place of the one shown. Pinned, it stays when the pointer moves on.
let chosen = null;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

class RowMap {
  constructor(name, { box, layout, model }) {
    this.figure = byId(name);
    this.box = box;
    this.places = data.layouts[layout];
    this.wrong = new Set(data.models[model].wrong);
  }

  isDrawn(row) {
    return this.places[row].every((share) => share >= 0 && share <= 1);
  }

  // Gives each row's place in the window. A row outside the map is put on its edge.
  locator() {
    const frame = this.figure.querySelector("svg").getBoundingClientRect();
    const [left, bottom, width, height] = this.box;
    return (row) => {
      const [u, v] = this.places[row].map((share) => clamp(share, 0, 1));
      return { x: frame.left + frame.width * (left + u * width), y: frame.bottom - frame.height * (bottom + v * height) };
    };
  }

  rowsNear({ clientX, clientY }) {
    const locate = this.locator();
    const near = [...this.places.keys()].filter((row) => this.isDrawn(row)).map((row) => {
      const { x, y } = locate(row);
      const distance = Math.hypot(x - clientX, y - clientY) * visualViewport.scale;
      return { row, distance, urgent: this.wrong.has(row) && distance <= WRONG_REACH };
    });
    return near
      .filter(({ distance }) => distance <= REACH)
      .sort((a, b) => b.urgent - a.urgent || a.distance - b.distance)
      .map(({ row }) => row);
  }

  allRows() {
    const inOrder = (a, b) => this.wrong.has(b) - this.wrong.has(a) || data.number[a] - data.number[b];
    return [...this.places.keys()].sort(inOrder);
  }
}

// Pieces alternate between our words and the user's, which are fenced off in case they run right to left.
function line(...pieces) {
  const element = document.createElement("div");
  pieces.forEach((piece, i) => {
    const holder = element.appendChild(document.createElement(i % 2 ? "bdi" : "span"));
    holder.textContent = piece;
  });
  return element;
}

function describe(map, row) {
  const sureness = (percent) => (percent === undefined ? "" : ` (${percent > 99 ? "over 99" : percent}%)`);
  return [
    line(`Row ${data.number[row]} (${data.held[row] ? data.heldFrom : "training"})${map.isDrawn(row) ? "" : ", off the map"}`),
    line("", data.label, ": ", data.texts[data.y[row]]),
    ...data.models.map((model) =>
      line(`${model.title} predicts `, data.texts[model.predicted[row]], sureness(model.percent[row]) + (model.missed.includes(row) ? `, ${data.wrongWord}` : "")),
    ),
    ...(data.columns.length ? [document.createElement("hr")] : []),
    ...data.columns.map(({ name, texts, codes }) => line("", name, ": ", texts[codes[row]])),
    ...(data.more ? [line(`and ${data.more} less important columns`)] : []),
  ];
}

// Beside the row, within the part of the page that is on screen, and at its usual size under a pinch.
function place() {
  if (!chosen) return;
  const view = visualViewport;
  const locate = chosen.map.locator();
  const onPage = (row) => [locate(row).x + scrollX, locate(row).y + scrollY];
  const row = chosen.rows[chosen.place];
  [ring.style.left, ring.style.top] = onPage(row).map((length) => `${length}px`);
  // Among rows near one spot it stays put, or its buttons would move from under the finger.
  const [x, y] = onPage(chosen.anchor ?? row);
  Object.assign(tip.style, {
    transform: `scale(${1 / view.scale})`,
    maxWidth: `${view.width * view.scale - GAP}px`,
    maxHeight: `${view.height * view.scale - GAP}px`,
  });
  const [gap, width, height] = [GAP, tip.offsetWidth, tip.offsetHeight].map((length) => length / view.scale);
  const beside = (point, size, start, room) => {
    const wanted = point + gap + size < start + room ? point + gap : point - gap - size;
    return `${clamp(wanted, start + gap / 2, start + room - size - gap / 2)}px`;
  };
  tip.style.left = beside(x, width, view.pageLeft, view.width);
  tip.style.top = beside(y, height, view.pageTop, view.height);
}

function choose(choice) {
  chosen = choice?.rows.length ? choice : null;
  tip.hidden = ring.hidden = !chosen;
  if (!chosen) return;
  const { map, rows, pinned, where } = chosen;
  const lines = describe(map, rows[chosen.place]);
  byId("facts").replaceChildren(...lines);
  byId("position").textContent = rows.length > 1 ? `${chosen.place + 1} of ${rows.length} ${where}` : "";
  byId("previous").hidden = byId("next").hidden = rows.length < 2;
  tip.classList.toggle("pinned", pinned);
  if (pinned) byId("spoken").textContent = lines.map((each) => each.textContent).join(". ");
  place();
}

function step(by) {
  const count = chosen.rows.length;
  choose({ ...chosen, pinned: true, place: (((chosen.place + by) % count) + count) % count });
}

function chooseAmongAll(map, row) {
  const rows = map.allRows();
  choose({ map, rows, place: Math.max(rows.indexOf(row), 0), pinned: true, where: "on the map" });
}

const maps = new Map(Object.entries(data.figures).map(([name, facts]) => [name, new RowMap(name, facts)]));
for (const map of maps.values()) {
  const { figure } = map;
  const pick = (event, pinned) => {
    const rows = map.rowsNear(event);
    choose({ map, rows, place: 0, anchor: rows[0], pinned, where: "near here" });
  };
  figure.tabIndex = 0;
  figure.setAttribute("role", "application");
  figure.setAttribute("aria-describedby", "keys");
  figure.addEventListener("click", (event) => pick(event, true));
  figure.addEventListener("pointermove", (event) => event.pointerType === "mouse" && !chosen?.pinned && pick(event, false));
  figure.addEventListener("pointerleave", () => chosen?.pinned || choose(null));
  figure.addEventListener("keydown", (event) => {
    if (!(event.key in KEY_STEPS || event.key === "Enter")) return;
    event.preventDefault();
    if (chosen?.map === map) step(KEY_STEPS[event.key] ?? 1);
    else chooseAmongAll(map);
  });
}

for (const link of document.querySelectorAll("a[data-row]")) {
  link.addEventListener("click", (event) => {
    // In a notebook's frame, following the link would load the notebook itself.
    event.preventDefault();
    const map = maps.get(link.getAttribute("href").slice(1));
    map.figure.scrollIntoView({ block: "center" });
    map.figure.focus({ preventScroll: true });
    chooseAmongAll(map, Number(link.dataset.row));
  });
}

const isElsewhere = (target) => !target.closest?.("#tip, [role=application], a[data-row]");
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("close").addEventListener("click", () => choose(null));
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
addEventListener("click", (event) => isElsewhere(event.target) && choose(null));
addEventListener("focusin", (event) => tip.contains(event.target) || event.target === chosen?.map.figure || choose(null));
visualViewport.addEventListener("resize", place);
