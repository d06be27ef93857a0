/* global pooled, markup, all, element, button, select, codeLines */
/* exported kernelSource, warpView */
// The Warp view. A position in it is [kernel, line, subject, warp, round].

// Empty where the run has no such kernel.
function kernelSource(run, kernel, scene) {
  const warp = run && pooled(run.warp);
  return markup(warp && warp.kernels[kernel] ? warp.kernels[kernel].source : null, scene);
}

function addOldCosts(table, old) {
  const costs = (source) => all(source, ".cost").map((cell) => cell.textContent);
  const [oldLines, oldCosts] = [codeLines(old), costs(old)];
  const was = codeLines(table).map((line) => oldCosts[oldLines.indexOf(line)]);
  if (!costs(table).some((cost, i) => cost && was[i])) return;
  const [head, ...rows] = table.rows;
  head.lastElementChild.before(element("th", { class: "optional" }, "was"));
  rows.forEach((row, i) => row.lastElementChild.before(element("td", { class: "quiet optional" }, was[i])));
}

function sourceTable(scene, lines, at) {
  const table = kernelSource(scene.run, at[0], scene).firstChild;
  if (scene.ghost && scene.ghost.warp !== scene.run.warp) addOldCosts(table, kernelSource(scene.ghost, at[0]));
  all(table, "tbody tr").forEach((row, i) => {
    const [margin] = row.cells;
    const mark = margin.querySelector("b");
    const attributes = { "aria-pressed": String(i === at[1]), "aria-label": `line ${lines[i].number} ${mark ? mark.title : ""}` };
    margin.append(button(`line-${i}`, attributes, () => {}, ...margin.childNodes));
    row.classList.toggle("chosen", i === at[1]);
    row.addEventListener("click", () => scene.aim(lines[i].opening));
  });
  return table;
}

function notesOn(scene, line) {
  const notes = markup(scene.run.notes, scene);
  return element("ul", { class: "notes" }, all(notes, `[data-lines~="${line.number}"]`), all(notes, ".result"));
}

function warpView(scene) {
  const warp = pooled(scene.run.warp);
  if (!warp) return [element("p", {}, "There are no counts for this run.")];
  const within = (wanted, list) => Math.max(Math.min(wanted, list.length - 1), 0);
  const at = [...(scene.position || warp.openings[scene.number])];
  const kernel = warp.kernels[at[0] = within(at[0], warp.kernels)];
  const lines = kernel.lines.map(pooled);
  const line = lines[at[1] = within(at[1], lines)];
  if (!line) return [element("p", {}, "This kernel's source is not at hand.")];
  const subjects = pooled(line.subjects);
  const subject = subjects[at[2] = within(at[2], subjects)];
  const traced = kernel.warps[at[3] = within(at[3], kernel.warps)];
  const rounds = subject.warps[within(at[3], subject.warps)];
  const [picture] = rounds[at[4] = within(at[4], rounds)];
  const chooser = (axis, title, names, choose) => names.length > 1 &&
    select(`axis-${axis}`, title, names, at[axis], choose || ((i) => scene.aim(at.map((old, k) => (k === axis ? i : old)))));
  const source = [
    chooser(0, "Kernel", warp.kernels.map((each) => each.name), (i) => scene.aim(warp.kernels[i].opening)),
    sourceTable(scene, lines, at),
  ];
  if (scene.hides("counts")) return source;
  const elements = traced && markup(traced[1]);
  const lanes = [
    element("div", { class: "choosers" },
      chooser(2, "Show", subjects.map((each) => each.title)),
      chooser(3, "Warp", kernel.warps.map(([title]) => title)),
      !line.indexes && chooser(4, "Loop round", rounds.map(([, round]) => String(round)))),
    line.indexes && elements ? elements : markup(picture),
    notesOn(scene, line),
    !line.indexes && elements && element("details", {}, element("summary", {}, "Which thread gets which element"), elements),
  ];
  return [element("div", { class: "columns halves" }, element("div", {}, source), element("div", {}, lanes))];
}
