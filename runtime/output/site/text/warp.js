/* global pooled, element, button, select, table, findingItem, verdictItem */
/* exported warpLines, warpView */
// The Warp view. A position in it is [kernel, line, subject, warp, round].

const WARP_LANES = 32;

function hasBit(mask, bit) {
  return (mask >>> bit) & 1;
}

function cell(kind, lane) {
  return element("span", { class: `cell ${kind}` }, lane >= 0 && lane);
}

function sectorsPicture(shape) {
  const sectors = shape.sectors.map(([index, owners, partial, outside]) => {
    const kindOf = (word) => (hasBit(outside, word) && "wasted") || (hasBit(partial, word) && "used partly") || "used";
    const cells = owners.map((lane, word) => cell(lane < 0 ? "idle" : kindOf(word), lane));
    return element("div", {}, element("div", { class: "sector" }, cells), element("small", {}, `${shape.array}[${index}]`));
  });
  return [
    element("div", { class: "sectors" }, sectors),
    element("p", { class: "quiet" }, "A box is 4 bytes, with the lane that uses it. Grey ones are fetched for nothing."),
  ];
}

function towersPicture(shape) {
  const towers = shape.towers.map(([label, ...lanes]) => element("div", { class: "tower" },
    element("small", {}, label),
    lanes.length ? lanes.map((lane, floor) => cell(floor < shape.fair ? "used" : "wasted", lane)) : cell("idle", -1)));
  return [
    element("div", { class: `towers ${shape.ground}` }, towers),
    element("p", { class: "quiet" }, `Each lane stands over its ${shape.ground}. The lanes of one tower are served in turn.`),
  ];
}

function pathsPicture(shape) {
  return shape.paths.map(([title, mask, inWords]) => {
    const cells = Array.from({ length: WARP_LANES }, (_, lane) => (hasBit(mask, lane) ? cell("used", lane) : cell("idle", -1)));
    return element("div", {}, element("small", {}, `${title}: ${inWords}`), element("div", { class: "path" }, cells));
  });
}

function hazardPicture(shape) {
  const [first, second] = shape.actors.map(([who, verb, line, text]) => element("p", { class: "actor" },
    element("b", {}, who), ` ${verb}`, line > 0 && ` on line ${line}: `, element("code", {}, text)));
  return [first, element("p", { class: "target bad" }, shape.target && `${shape.target}: `, shape.remark), second];
}

// The caption says what the boxes show, so a screen reader is spared them.
function picture(caption, shape) {
  const draw = (shape.sectors && sectorsPicture) || (shape.towers && towersPicture) || (shape.paths && pathsPicture);
  const boxes = draw && element("div", { role: "img", "aria-label": caption }, draw(shape));
  return element("figure", {}, element("figcaption", { "aria-live": "polite" }, caption), shape.actors ? hazardPicture(shape) : boxes);
}

function elementsTable(elements) {
  const last = elements.rows.length - 1;
  const kindOf = (lane) => (hasBit(elements.outside, lane) && "wasted") || (hasBit(elements.active, lane) && "used") || false;
  const rows = elements.rows.map(([title, ...cells], row) => element("tr", {},
    element("th", { scope: "row" }, title),
    cells.map((text, lane) => element("td", { class: row === last && kindOf(lane) }, text))));
  return element("figure", {}, element("figcaption", {}, elements.caption),
    element("div", { class: "wide", tabindex: 0, role: "group", "aria-label": "Threads and elements" },
      element("table", { class: "elements" }, element("tbody", {}, rows))));
}

function warpLines(run, kernel) {
  const warp = run && pooled(run.warp);
  return warp && warp.kernels[kernel] ? warp.kernels[kernel].lines.map(pooled) : [];
}

function sourceTable(scene, lines, at) {
  const bare = scene.hides("counts");
  const old = warpLines(scene.ghost && scene.ghost.warp !== scene.run.warp && scene.ghost, at[0]);
  const was = (line) => (old.find((other) => other.text === line.text) || { cost: "" }).cost;
  const hasWas = lines.some((line) => line.cost && was(line));
  const indent = Math.min(...lines.filter((line) => line.text.trim()).map((line) => line.text.search(/\S/)));
  const marks = { hazard: "✗ ", waste: "! " };
  const rows = lines.map((line, i) => element("tr", { class: i === at[1] && "chosen", click: () => scene.aim(line.opening) },
    element("td", {}, button(`line-${i}`, { "aria-pressed": String(i === at[1]), "aria-label": `line ${line.number} ${bare ? "" : line.mark}` },
      () => {}, !bare && element("b", { class: "bad" }, marks[line.mark]), line.number)),
    element("td", { class: "code" }, line.text.slice(indent)),
    !bare && [
      element("td", { class: line.mark === "waste" && "bad" }, line.cost),
      element("td", {}, line.least),
      hasWas && element("td", { class: "quiet optional" }, was(line)),
      element("td", { class: "optional" }, line.lanes),
    ]));
  const optional = (title) => element("span", { class: "optional" }, title);
  return table({ class: "source" }, ["line", "source", ...(bare ? [] : ["a warp pays", "least", hasWas && optional("was"), optional("lanes")])], rows);
}

function warpView(scene) {
  const warp = pooled(scene.run.warp);
  if (!warp) return [element("p", {}, "There are no counts for this run.")];
  const within = (wanted, list) => Math.max(Math.min(wanted, list.length - 1), 0);
  const at = [...(scene.position || warp.openings[scene.number])];
  const kernel = warp.kernels[at[0] = within(at[0], warp.kernels)];
  const lines = warpLines(scene.run, at[0]);
  const line = lines[at[1] = within(at[1], lines)];
  if (!line) return [element("p", {}, "This kernel's source is not at hand.")];
  const subjects = pooled(line.subjects);
  const subject = subjects[at[2] = within(at[2], subjects)];
  const traced = kernel.warps[at[3] = within(at[3], kernel.warps)];
  const rounds = subject.warps[within(at[3], subject.warps)];
  const [caption, shape] = rounds[at[4] = within(at[4], rounds)];
  const chooser = (axis, title, names, choose) => names.length > 1 &&
    select(`axis-${axis}`, title, names, at[axis], choose || ((i) => scene.aim(at.map((old, k) => (k === axis ? i : old)))));
  const heading = [
    element("p", {}, element("b", {}, kernel.name), " ", element("span", { class: "quiet" }, kernel.provenance), " ",
      chooser(0, "Kernel", warp.kernels.map((each) => each.name), (i) => scene.aim(warp.kernels[i].opening))),
    sourceTable(scene, lines, at),
  ];
  if (scene.hides("counts")) return heading;
  const elements = traced && elementsTable(pooled(traced[1]));
  const findings = scene.hides("findings") ? [] : scene.run.findings.map(pooled).filter((finding) => finding.lines.includes(line.number));
  const lanes = [
    element("div", { class: "choosers" },
      chooser(2, "Show", subjects.map((each) => each.title)),
      chooser(3, "Warp", kernel.warps.map(([title]) => title)),
      !line.indexes && chooser(4, "Loop round", rounds.map((round) => String(round[2])))),
    line.indexes && elements ? elements : picture(pooled(caption), pooled(shape)),
    element("ul", { class: "notes" }, findings.map(findingItem), !scene.hides("result") && verdictItem(scene.run)),
    !line.indexes && elements && element("details", {}, element("summary", {}, "Which thread gets which element"), elements),
  ];
  return [element("div", { class: "columns halves" }, element("div", {}, heading), element("div", {}, lanes))];
}
