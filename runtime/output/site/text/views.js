/* global lesson, pooled, element, select, chart, table */
/* exported findingItem, verdictItem, barsView, timelineView, sweepView, codeLines, codeView, assemblyView, rooflineView */
// The views but Warp. Each takes a scene and returns nodes.

function verdictItem(run) {
  const marks = { ok: "✓", unchecked: "?", wrong: "✗", failed: "✗" };
  const bad = marks[run.result] === "✗";
  const word = run.result === "wrong" ? "Wrong: " : "Failed: ";
  return element("li", { class: bad ? "bad" : run.result, "data-mark": marks[run.result] }, bad && word, run.reason);
}

function findingItem(finding) {
  return element("li", { class: finding.grave ? "grave" : "finding", "data-mark": "!" },
    element("details", {}, element("summary", {}, finding.text), element("p", { class: "quiet" }, finding.background)));
}

function notes(scene) {
  const { run, hides } = scene;
  const findings = hides("findings") ? [] : run.findings.map(pooled);
  const minor = findings.filter((finding) => finding.minor);
  const compares = !hides("comparison") && !scene.step.hide.some((part) => part === "host" || part === "total");
  return [
    compares && run.comparison && element("p", { class: "comparison" }, run.comparison),
    element("ul", { class: "notes" },
      !hides("result") && verdictItem(run),
      findings.filter((finding) => !finding.minor).map(findingItem),
      run.stopwatches.map((text) => element("li", { "data-mark": "·" }, text))),
    element("p", { class: "quiet" }, !hides("busy") && run.rates && `${run.rates}. `, `Medians; ${run.method}.`),
    minor.length > 0 && element("details", {}, element("summary", {}, "Smaller things"),
      element("ul", { class: "notes" }, minor.map(findingItem))),
    pooled(run.output) && element("pre", { "aria-label": "What the program printed" }, pooled(run.output)),
  ];
}

function isListed(list, bar) {
  return list.includes(bar.phase) || list.includes(bar.title);
}

function barRow(scene, bar, was, longest) {
  const width = (ms) => `width: ${Math.min(100 * ms / longest, 100)}%`;
  const track = element("div", { class: "track" },
    was && was.ms !== null && element("div", { class: "ghost", style: width(was.ms) }),
    bar.ms !== null && element("div", { class: `bar ${bar.phase}`, style: width(bar.ms) }),
    bar.ms > longest && element("span", { class: "beyond" }, "off the scale ▶"),
    bar.remark && element("span", { class: bar.doubtful ? "remark bad" : "remark" }, bar.remark));
  return element("tr", {},
    element("th", { scope: "row" }, bar.title),
    element("td", { class: "length" }, track),
    element("td", { class: "figure" }, bar.stopwatch),
    !scene.hides("busy") && element("td", {}, bar.busy),
    scene.ghost && element("td", { class: "quiet" }, was ? was.stopwatch : ""));
}

function barsView(scene) {
  const { run, ghost, step } = scene;
  // The GPU route is left out where it only repeats the kernel's bar.
  const repeats = run.repeats && (!ghost || ghost.repeats) && !step.hide.includes("kernel");
  const bars = run.bars.filter((bar) => !isListed(step.hide, bar) && !(repeats && bar.phase === "total"));
  const before = (bar) => ghost && ghost.bars.find((other) => other.title === bar.title);
  const span = (list) => Math.max(0, ...list.map((bar) => Math.max(bar.ms, before(bar) ? before(bar).ms : 0)));
  const focused = bars.filter((bar) => isListed(step.focus.length ? step.focus : ["kernel"], bar));
  const zoomed = scene.zoomed !== step.focus.length > 0;
  const longest = (zoomed && span(focused)) || span(bars);
  const titles = ["phase", element("span", { class: "unseen" }, "bar"), run.timer, !scene.hides("busy") && "busy", ghost && "was"];
  return [table({ class: "bars" }, titles, bars.map((bar) => barRow(scene, bar, before(bar), longest))), ...notes(scene)];
}

function timelineView(scene) {
  if (scene.run.timeline === null) return [element("p", {}, "This run has no trace.")];
  return [chart(scene.run.timeline, "Timeline"), element("p", { class: "quiet" }, "One traced sample."), ...notes(scene)];
}

function rooflineView(scene) {
  return [chart(scene.run.roofline, "Roofline"), ...notes(scene)];
}

function sweepView(scene) {
  const names = lesson.controls.filter((control) => !control.key).map((control) => control.title);
  const sweep = names.length ? pooled(scene.run.sweeps[scene.knob]) : null;
  const chooser = names.length > 1 && select("swept", "Sweep", names, scene.knob, scene.chooseKnob);
  if (!sweep) return [chooser, element("p", {}, "This sweep was not recorded.")];
  const rows = sweep.points.map(([value, time]) => element("tr", {}, element("th", { scope: "row" }, value), element("td", {}, time)));
  return [
    chooser,
    chart(sweep.chart, "Sweep"),
    element("p", { class: "comparison" }, sweep.words),
    element("details", {}, element("summary", {}, "As a table"), table({}, [names[scene.knob], `${sweep.bar} stopwatch`], rows)),
  ];
}

function codeLines(run) {
  return pooled(run.code).map(pooled).map((line, i) => {
    const [text, number, calls] = Array.isArray(line) ? line : [line, i + 1, ""];
    return { text, number, calls };
  });
}

function codeView(scene) {
  const lines = codeLines(scene.run);
  const old = scene.ghost && new Set(codeLines(scene.ghost).map((line) => line.text));
  const isNew = (line) => old && line.number > 2 && !old.has(line.text);
  const cued = scene.step.words ? lines.findIndex((line) => line.text.includes(scene.step.words)) : -1;
  const isCued = (i) => cued >= 0 && i >= cued && i < cued + scene.step.lines;
  // It opens on the step's line, or on the last change, or else on the first kernel.
  const kernel = lines.findIndex((line) => line.text.includes("__global__"));
  const opening = [scene.changed ? -1 : cued, lines.map(isNew).lastIndexOf(true), kernel].find((i) => i >= 0);
  const rows = lines.map((line, i) => element("tr", { class: (isNew(line) || isCued(i)) && "chosen", id: i === opening && "opening" },
    element("td", { class: "quiet" }, line.number),
    element("td", { class: "code" }, line.text, line.calls && element("span", { class: "calls" }, line.calls),
      isNew(line) && element("span", { class: "unseen" }, " (changed)"))));
  const listing = element("table", { class: "source" }, element("tbody", {}, rows));
  return [element("div", { class: "tall", tabindex: 0, role: "group", "aria-label": "The program" }, listing)];
}

function assemblyView(scene) {
  const kernels = pooled(scene.run.assembly);
  if (!kernels) return [element("p", {}, "The machine code was not recorded.")];
  return [element("div", { class: "columns" }, kernels.map(([title, listing]) => element("figure", {},
    element("figcaption", {}, title), element("pre", { class: "tall", tabindex: 0 }, pooled(listing)))))];
}
