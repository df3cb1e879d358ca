// Steps through the firings. The position after the last one is the final plan.

const data = JSON.parse(byId("data").textContent);
const firings = data.trace ?? [];
const FINAL = firings.length;
const drawing = new Drawing(data.nodes, showNode);
const entries = [];
let position = FINAL;
let side = "after";

function showDetails(title, note, ...content) {
  byId("details").replaceChildren(element("h2", "", title, element("span", "", note)), ...content);
  byId("details").scrollTop = 0;
}

function showNode(node, measured) {
  const figures = !measured ? [] : [
    measured.rows === null ? "not run" : `${count(measured.rows)} rows`,
    measured.estimated_rows === null ? "no estimate" : `${count(measured.estimated_rows)} estimated`,
    `${milliseconds(measured.nanoseconds)} ms`];
  showDetails(node.kind, figures.join(", "), element("pre", "", node.text));
}

// A changed line marks the words that the other side of the diff lacks.
function diffLines(lines) {
  const wordsOf = (line) => line.slice(1).split(/([\s,()[\]]+)/);
  const wordsOn = (sign) => new Set(lines.filter((line) => line[0] === sign).flatMap(wordsOf));
  const other = { "+": wordsOn("-"), "-": wordsOn("+") };
  return lines.map((line) => {
    const known = other[line[0]];
    const made = element("pre", { "+": "added", "-": "removed" }[line[0]], line[0]);
    for (const word of wordsOf(line)) {
      const isNew = known?.size > 0 && /\w/.test(word) && !known.has(word);
      made.append(isNew ? element("mark", "", word) : word);
    }
    return made;
  });
}

function showFiring() {
  const { rule, phase, batch, file, line, diff } = firings[position];
  const step = data.steps[position];
  const mark = side === "after" ? "added" : "removed";
  drawing.show(step[side], { changed: step[mark], mark });
  showDetails(rule, `${phase} / ${batch} \u00b7 ${file}:${line}`, ...diffLines(diff));
}

function showFinalPlan() {
  drawing.show(data.plan ?? data.steps.at(-1)?.after ?? null, { operators: data.operators });
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const table = element("table", "", row("th", ["Rule", "Batch", "Time (ms)", "Attempts", "Hits"]),
    ...(data.rules ?? []).map((one) => row("td", [
      one.rule, `${one.phase} / ${one.batch}`, milliseconds(one.nanoseconds), one.attempts, one.hits])));
  const notes = [`${FINAL} firings`];
  if (data.operators) notes.push(`ran in ${milliseconds(data.nanoseconds)} ms`);
  if (drawing.boxes.length === MOST_BOXES) notes.push(`only the first ${MOST_BOXES} nodes are drawn`);
  showDetails(entries[FINAL].textContent, notes.join(", "), element("pre", "", data.why), table);
}

// A firing that only removes nodes has nothing to mark afterwards, so it opens on the plan before.
function go(target, wantedSide) {
  position = Math.max(0, Math.min(FINAL, target));
  const step = data.steps[position];
  side = wantedSide ?? (step?.added.length === 0 && step.removed.length > 0 ? "before" : "after");
  entries.forEach((entry, index) => entry.setAttribute("aria-pressed", index === position));
  entries[position].scrollIntoView({ block: "nearest" });
  for (const name of ["before", "after"]) byId(name).setAttribute("aria-pressed", name === side);
  byId("sides").hidden = position === FINAL;
  byId("position").value = position === FINAL ? "final" : `${position + 1} / ${FINAL}`;
  byId("first").disabled = byId("previous").disabled = position === 0;
  byId("last").disabled = byId("next").disabled = position === FINAL;
  position === FINAL ? showFinalPlan() : showFiring();
}

// Passes over the firings that the filter hides.
function advance(direction) {
  let target = position + direction;
  while (entries[target]?.hidden) target += direction;
  if (entries[target]) go(target);
}

function listFirings() {
  const add = (...label) => {
    const index = entries.length;
    entries.push(element("button", "", ...label));
    entries[index].onclick = () => go(index);
    byId("firings").append(entries[index]);
  };
  let lastHeading;
  firings.forEach(({ phase, batch, rule }, index) => {
    const heading = `${phase} / ${batch}`;
    if (heading !== lastHeading) byId("firings").append(element("h2", "", heading));
    lastHeading = heading;
    add(element("span", "", index + 1), rule);
  });
  byId("firings").append(element("h2", "", "result"));
  add(data.error ? "Last plan before the error" : "Final plan");
}

function filterFirings() {
  const wanted = byId("search").value.toLowerCase();
  firings.forEach(({ rule }, index) => { entries[index].hidden = !rule.toLowerCase().includes(wanted); });
  for (const heading of byId("firings").querySelectorAll("h2")) heading.hidden = wanted !== "";
}

const actions = {
  first: () => go(0),
  previous: () => advance(-1),
  next: () => advance(1),
  last: () => go(FINAL),
  before: () => go(position, "before"),
  after: () => go(position, "after"),
  in: () => drawing.zoom(1.25),
  out: () => drawing.zoom(0.8),
  fit: () => drawing.fit(),
  query: () => showDetails("Query", "", element("pre", "", data.title)),
};
const keys = {
  Home: actions.first, End: actions.last, ArrowLeft: actions.previous, ArrowUp: actions.previous,
  ArrowRight: actions.next, ArrowDown: actions.next, f: actions.fit,
  "+": actions.in, "=": actions.in, "-": actions.out,
  b: () => go(position, side === "after" ? "before" : "after"),
};

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("search").oninput = filterFirings;
document.onkeydown = (event) => {
  const isTaken = event.target === byId("search") || event.ctrlKey || event.metaKey || event.altKey;
  if (isTaken || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
};

byId("query").textContent = data.title;
if (data.error) {
  byId("error").textContent = `[${data.error.class}] ${data.error.message}`;
  byId("error").hidden = false;
}
listFirings();
// page.html#12 opens at the twelfth firing.
window.onhashchange = () => go((parseInt(location.hash.slice(1)) || FINAL + 1) - 1);
window.onresize = () => drawing.focus();
window.onhashchange();
