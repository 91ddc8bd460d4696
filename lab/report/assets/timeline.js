// Draws the timeline. Each record gets a row of the same height, so order is legible whatever the gaps; a long gap is
// marked instead. Only the rows in view are in the document. Text from the history is only ever set as text.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const rows = data.layout.rows.map(([seq, t, lane, text, minor, kind]) => ({ seq, t, lane, text, minor, kind }));
const intervals = data.layout.intervals.map(([lane, first, last, kind, text]) => ({ lane, first, last, kind, text }));
const scroller = byId("scroller"), sheet = byId("sheet"), heads = byId("heads"), rawPanel = byId("raw");
const HEIGHTS = [3, 6, 12, 17, 21, 28], SMALLEST_TEXT = 17, GUTTER = 178, NARROW_GUTTER = 60, LEAST_LANE = 72, TEXT_ROOM = 170, GAP_S = 1, OPEN_ROWS = 4;
const view = { zoom: 4, shown: [], lanes: [], evidence: [], only: new Set(), current: null, chosen: undefined };

const height = () => HEIGHTS[view.zoom];
const pixels = (sizes) => Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, `${size}px`]));

function make(tag, className, sizes = {}, text = "") {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  Object.assign(element.style, pixels(sizes));
  return element;
}

// The first row that is shown at or after a record.
function indexOf(seq) {
  let low = 0, high = view.shown.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (view.shown[middle].seq < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

// What a search looks in: the lane's name, the sentence, and each text inside the record.
function searched(row) {
  const record = (data.raw[row.seq - 1] ?? "").replace(/\\+n/g, "\n").replace(/\\+"/g, '"');
  return (row.searched ??= `${row.lane}: ${row.text}\n${record}`.toLowerCase());
}

function filter() {
  const words = byId("filter").value.toLowerCase(), detail = byId("detail").value, marked = new Set(view.evidence);
  const stays = (row) => row.seq === view.current || marked.has(row.seq);  // whatever the filter
  const enough = (row) => detail === "all" || (detail === "main" && (words || !row.minor));
  const matching = rows.filter((row) => stays(row) || (enough(row) && (!words || searched(row).includes(words))));
  const used = new Set(matching.map((row) => row.lane));
  view.lanes = data.layout.lanes.filter((lane) => used.has(lane) || view.only.has(lane));
  view.shown = matching.filter((row) => !view.only.size || view.only.has(row.lane) || stays(row));
  byId("count").textContent = `${view.shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} records`;
  drawHeads();
  draw();
}

const narrow = matchMedia("(max-width: 700px)");

function geometry() {
  if (narrow.matches) return { width: scroller.clientWidth, total: scroller.clientWidth, left: () => NARROW_GUTTER };
  const room = Math.max(scroller.clientWidth - GUTTER, LEAST_LANE * view.lanes.length + TEXT_ROOM);
  const width = (room - TEXT_ROOM) / Math.max(1, view.lanes.length);  // the last lane's text needs room to run on
  return { width, total: GUTTER + room, left: (lane) => GUTTER + view.lanes.indexOf(lane) * width };
}

function drawHeads() {
  const { width, total, left } = geometry(), focused = document.activeElement?.dataset.lane;
  heads.style.width = sheet.style.width = `${total}px`;
  heads.replaceChildren(make("small", "", { marginLeft: 12, lineHeight: 46 }, "record  seconds"), ...view.lanes.map((lane) => {
    const head = make("button", "", { left: left(lane), width }, lane);
    head.dataset.lane = lane;
    head.title = `Show only ${lane}, or all again`;
    head.setAttribute("aria-pressed", view.only.has(lane));
    return head;
  }));
  [...heads.children].find((head) => head.dataset.lane === focused)?.focus();
}

function drawInterval(interval, from, to, { width, total, left }) {
  const h = height(), first = indexOf(interval.first), open = interval.last === null || interval.kind === "unknown";
  const known = interval.last === null ? view.shown.length : indexOf(interval.last + 1);
  const last = interval.kind === "unknown" ? Math.min(known + OPEN_ROWS, view.shown.length + 1) : known;
  if (last <= Math.max(from, first) || first > to || !view.lanes.includes(interval.lane)) return [];
  const top = Math.max(first, from - 9), sizes = { top: top * h, height: (Math.min(last, to + 9) - top) * h };
  let element;
  if (interval.kind === "fault") element = make("div", "band fault", { ...sizes, left: left(view.lanes[0]), width: total - left(view.lanes[0]) });
  else if (interval.kind === "barrier") element = make("div", "band barrier", { ...sizes, left: left(interval.lane), width });
  else {
    const fades = open && interval.kind !== "life" ? " open" : "";
    element = make("div", `bar ${interval.kind}${fades}`, { top: sizes.top + 1, height: sizes.height - 2, left: left(interval.lane) + 3 });
  }
  element.title = interval.text;
  return [element];
}

function drawRow(row, index, { total, left }) {
  const h = height(), gap = index ? row.t - view.shown[index - 1].t : 0, order = view.evidence.indexOf(row.seq);
  const element = make("div", "row", { top: index * h, height: h, lineHeight: h });
  const states = { evidence: order >= 0, current: row.seq === view.current, minor: row.minor, gap: gap >= GAP_S };
  for (const kind of ["fault", "barrier", "blocked"]) states[kind] = row.kind === kind;
  for (const [name, on] of Object.entries(states)) element.classList.toggle(name, on);
  element.dataset.seq = row.seq;
  element.title = row.text;
  const when = `${String(row.seq).padStart(5)} ${row.t.toFixed(3).padStart(7)}${gap >= GAP_S ? ` +${gap.toFixed(gap < 10 ? 1 : 0)}s` : ""}`;
  const start = left(row.lane) + 9;
  element.append(
    make("span", "when", {}, narrow.matches ? String(row.seq).padStart(5) : when),
    make("span", "what", { left: start, maxWidth: total - start - 4 }, narrow.matches ? `${row.lane}: ${row.text}` : row.text),
  );
  if (order >= 0) element.append(make("span", "order", {}, order + 1));
  return element;
}

function draw() {
  const h = height(), where = geometry(), from = Math.max(0, Math.floor(scroller.scrollTop / h) - 5);
  const to = Math.min(view.shown.length, from + Math.ceil(scroller.clientHeight / h) + 10);
  sheet.style.height = `${(view.shown.length + 1) * h}px`;
  sheet.classList.toggle("small", h < SMALLEST_TEXT);
  sheet.replaceChildren(
    ...view.lanes.map((lane) => make("div", "rule", { left: where.left(lane), top: from * h, height: (to - from + 1) * h })),
    ...intervals.flatMap((interval) => drawInterval(interval, from, to, where)),
    ...view.shown.slice(from, to).map((row, offset) => drawRow(row, from + offset, where)),
  );
}

// The address follows the selection, without adding to the browser's history.
function go(seq, { centre = false, address = `#${view.chosen === undefined ? "" : `v${view.chosen}`}r${seq}` } = {}) {
  view.current = seq;
  history.replaceState(null, "", address || location.href);
  byId("selected").textContent = rows.filter((row) => row.seq === seq).map((row) => `${seq}, ${row.lane}: ${row.text}`).join();
  if (view.shown[indexOf(seq)]?.seq !== seq) filter();
  const top = indexOf(seq) * height(), room = scroller.clientHeight - heads.offsetHeight - height();
  if (top < scroller.scrollTop || top > scroller.scrollTop + room) {
    scroller.scrollTop = centre ? top - room / 3 : top < scroller.scrollTop ? top : top - room;
  }
  if (!rawPanel.hidden) showRaw(true);
  draw();
}

function showRaw(open) {
  const changed = rawPanel.hidden === open;
  rawPanel.hidden = !open;
  const text = data.raw[view.current - 1] ?? "";
  rawPanel.querySelector("pre").textContent = text.endsWith("}") ? JSON.stringify(JSON.parse(text), null, 2) : text;
  showPrompt(data.prompts[view.current]);
  if (changed) filter();
}

// A prompt holds only what it does not share with the one before it.
function messagesOf(prompt) {
  const chain = [prompt];
  while (chain[0].same) chain.unshift(data.prompts[chain[0].before]);
  return chain.reduce((earlier, each) => [...earlier.slice(0, each.same), ...each.rest], []);
}

function showPrompt(prompt) {
  const items = (prompt ? messagesOf(prompt) : []).map(([role, text, isNew], index) => {
    const fresh = isNew && index >= prompt.same, item = make("li", fresh ? "new" : "");
    item.append(make("b", "", {}, fresh ? `${role} (new)` : role), make("div", "", {}, text));
    return item;
  });
  if (prompt?.dropped) items.push(make("li", "dropped", {}, `Left out since the last request: ${prompt.dropped} of its messages.`));
  byId("prompt").replaceChildren(...items);
}

// With no number, the evidence of every violation; of the advisories too, if there is nothing else.
function choose(number) {
  view.chosen = number;
  const chosen = (index) => (number === undefined ? data.required[index] || !data.required.includes(true) : index === number);
  view.evidence = [...new Set(data.evidence.filter((_, index) => chosen(index)).flat())].sort((a, b) => a - b);
  for (const item of byId("violations").children) item.classList.toggle("chosen", chosen(Number(item.dataset.violation)));
  filter();
}

function followLink(hash) {
  const [, violation, record] = /^#(?:v(\d+))?(?:r(\d+))?$/.exec(hash) ?? [];
  if (violation) choose(Number(violation));
  const seq = record ? Number(record) : view.evidence[0];
  if (seq) go(seq, { centre: true, address: hash });
}

function zoom(by) {
  const top = scroller.scrollTop / height();
  view.zoom = Math.max(0, Math.min(HEIGHTS.length - 1, view.zoom + by));
  draw();
  scroller.scrollTop = top * height();
  if (view.current === null) draw();
  else go(view.current, { centre: true, address: location.hash });
}

function move(by) {
  const index = view.current === null ? 0 : Math.max(0, Math.min(view.shown.length - 1, indexOf(view.current) + by));
  if (view.shown.length) go(view.shown[index].seq);
}

function jump(forward) {
  const seq = forward ? view.evidence.find((each) => each > view.current) : view.evidence.findLast((each) => each < view.current);
  if (seq) go(seq, { centre: true });
}

const KEYS = {
  ArrowDown: () => move(1), j: () => move(1), ArrowUp: () => move(-1), k: () => move(-1),
  Home: () => move(-Infinity), End: () => move(Infinity), n: () => jump(true), p: () => jump(false),
  "+": () => zoom(1), "=": () => zoom(1), "-": () => zoom(-1),
  "/": () => byId("filter").focus(), Enter: () => showRaw(rawPanel.hidden),
  Escape: () => { showRaw(false); scroller.focus(); },
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select") || (event.key === "Enter" && event.target.matches("a, button, summary"));
  if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey || (typing && event.key !== "Escape")) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("violations").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  followLink(link.hash);
  event.preventDefault();
  scroller.focus({ preventScroll: true });
});
sheet.addEventListener("click", (event) => {
  const row = event.target.closest(".row");
  if (!row) return;
  go(Number(row.dataset.seq));
  showRaw(true);
});
heads.addEventListener("click", (event) => {
  const { lane } = event.target.dataset;
  if (lane && !view.only.delete(lane)) view.only.add(lane);
  filter();
});
for (const id of ["filter", "detail"]) byId(id).addEventListener("input", () => { view.current = null; filter(); });
byId("in").addEventListener("click", () => zoom(1));
byId("out").addEventListener("click", () => zoom(-1));
byId("close").addEventListener("click", KEYS.Escape);
byId("theme").addEventListener("click", () => {
  const now = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.dataset.theme = now === "dark" ? "light" : "dark";
});
scroller.addEventListener("scroll", draw);
addEventListener("resize", filter);
addEventListener("hashchange", () => followLink(location.hash));
choose();
followLink(location.hash);
