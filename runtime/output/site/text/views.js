/* global lesson, markup, all, element, select */
/* exported barsView, timelineView, sweepView, codeLines, codeView, assemblyView, rooflineView */
// The views but Warp. Each takes a scene and returns nodes. They add to the markup only what depends
// on the reader's path: the step, the zoom, and the run before.

function notes(scene) {
  const nodes = markup(scene.run.notes, scene);
  const hidesASide = scene.step.hide.some((part) => part === "host" || part === "total");
  if (hidesASide) all(nodes, ".comparison").forEach((node) => node.remove());
  return nodes;
}

function barsIn(table) {
  return all(table, "tbody tr").map((row) => {
    const box = row.querySelector(".bar");
    const ms = box ? Number(box.dataset.ms) : 0;
    const reach = box && box.dataset.reach ? Number(box.dataset.reach) : ms;
    return { row, box, ms, reach, title: row.cells[0].textContent, phase: row.dataset.phase };
  });
}

function isListed(list, bar) {
  return list.includes(bar.phase) || list.includes(bar.title);
}

function scaleBar(bar, was, longest) {
  const width = (ms) => `${Math.min(100 * ms / longest, 100)}%`;
  const track = bar.row.querySelector(".track");
  if (bar.box) bar.box.style.width = width(bar.ms);
  if (was && was.box) track.prepend(element("div", { class: "ghost", style: `width: ${width(was.ms)}` }));
  if (bar.ms > longest) track.append(element("span", { class: "beyond" }, "off the scale ▶"));
}

function barsView(scene) {
  const { run, ghost, step } = scene;
  const table = markup(run.bars, scene).firstChild;
  const old = ghost ? barsIn(markup(ghost.bars)) : [];
  const before = (bar) => old.find((other) => other.title === bar.title);
  // The GPU route is left out where it only repeats the kernel's bar.
  const repeats = (bar) => [bar, before(bar)].every((each) => !each || each.row.matches(".repeats"));
  for (const bar of barsIn(table)) {
    if (isListed(step.hide, bar) || (repeats(bar) && !step.hide.includes("kernel"))) bar.row.remove();
  }
  const bars = barsIn(table);
  const span = (list) => Math.max(0, ...list.map((bar) => Math.max(bar.reach, before(bar) ? before(bar).ms : 0)));
  const focused = bars.filter((bar) => isListed(step.focus.length ? step.focus : ["kernel"], bar));
  const zoomed = scene.zoomed !== step.focus.length > 0;
  const longest = (zoomed && span(focused)) || span(bars);
  if (ghost) table.tHead.rows[0].append(element("th", {}, "was"));
  for (const bar of bars) {
    const was = before(bar);
    scaleBar(bar, was, longest);
    if (ghost) bar.row.append(element("td", { class: "quiet" }, was && was.row.querySelector(".figure").textContent));
  }
  return [table, notes(scene)];
}

function timelineView(scene) {
  if (scene.run.timeline === null) return [element("p", {}, "This run has no trace.")];
  const caption = scene.run.estimated ? "An estimate, not a measurement." : "One traced sample.";
  return [markup(scene.run.timeline), element("p", { class: "quiet" }, caption), notes(scene)];
}

function rooflineView(scene) {
  return [markup(scene.run.roofline), notes(scene)];
}

function sweepView(scene) {
  const names = lesson.controls.filter((control) => !control.key).map((control) => control.title);
  const sweep = names.length ? scene.run.sweeps[scene.knob] : null;
  const chooser = names.length > 1 && select("swept", "Sweep", names, scene.knob, scene.chooseKnob);
  return [chooser, sweep === null ? element("p", {}, "This sweep was not recorded.") : markup(sweep)];
}

// The text of each line of a listing.
function codeLines(listing) {
  return all(listing, "code").map((line) => line.textContent);
}

function codeView(scene) {
  const listing = markup(scene.run.code);
  const lines = codeLines(listing);
  const old = scene.ghost && new Set(codeLines(markup(scene.ghost.code)));
  const isNew = (line, i) => Boolean(old) && i >= 2 && !old.has(line);
  const cued = scene.step.words ? lines.findIndex((line) => line.includes(scene.step.words)) : -1;
  const isCued = (i) => cued >= 0 && i >= cued && i < cued + scene.step.lines;
  // It opens on the step's line, or on the last change, or else on the first kernel.
  const kernel = lines.findIndex((line) => line.includes("__global__"));
  const opening = [scene.changed ? -1 : cued, lines.map(isNew).lastIndexOf(true), kernel].find((i) => i >= 0);
  all(listing, "tr").forEach((row, i) => {
    row.classList.toggle("chosen", isNew(lines[i], i) || isCued(i));
    if (i === opening) row.id = "opening";
    if (isNew(lines[i], i)) row.cells[1].append(element("span", { class: "unseen" }, " (changed)"));
  });
  return [listing];
}

function assemblyView(scene) {
  return [scene.run.assembly === null ? element("p", {}, "The machine code was not recorded.") : markup(scene.run.assembly)];
}
