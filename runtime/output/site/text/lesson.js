/* global lesson, pooled, markup, all, element, button, select, kernelSource, warpView, codeLines */
/* global barsView, timelineView, sweepView, codeView, assemblyView, rooflineView */
// A lesson's page: where the reader is, what the controls and keys do, and drawing all of it.

const views = [
  { name: "bars", title: "Bars", draw: barsView },
  { name: "timeline", title: "Timeline", draw: timelineView },
  { name: "sweep", title: "Sweep", draw: sweepView },
  { name: "code", title: "Code", draw: codeView, hasNoFigures: true },
  { name: "assembly", title: "Assembly", draw: assemblyView, hasNoFigures: true },
  { name: "warp", title: "Warp", draw: warpView },
  { name: "roofline", title: "Roofline", draw: rooflineView, applies: (run) => run && run.roofline !== null },
];

const runsBySettings = new Map(lesson.runs.map((run) => [run.settings.join(), run]));
const firstKnob = lesson.controls.filter((control) => control.key).length;
const choices = []; // The reader's prediction at each step: from 1, or 0 for a skip.
const state = { number: 0, settings: [], ghost: null, view: "bars", knob: 0, zoomed: false, position: null };

const byId = (id) => document.getElementById(id);
const step = () => lesson.steps[state.number];
const currentRun = () => runsBySettings.get(state.settings.join());
const isChanged = () => state.settings.join() !== step().settings.join();
const isAsking = () => step().question !== "" && choices[state.number] === undefined;
const openViews = () => views.filter((view) => !view.applies || view.applies(currentRun()));

function update(changes) {
  Object.assign(state, changes);
  draw();
}

function goToStep(number) {
  const { settings, before, view, knob } = lesson.steps[number];
  const ghost = before >= 0 ? runsBySettings.get(lesson.steps[before].settings.join()) : null;
  const differs = ghost && ghost.settings.join() !== settings.join();
  update({ number, settings, ghost: differs ? ghost : null, view, knob, zoomed: false, position: null });
  history.replaceState(null, "", `#${number + 1}`);
}

// Past either end it goes on into the neighbouring lesson.
function move(direction) {
  const number = state.number + direction;
  const { before, after } = document.body.dataset;
  if (lesson.steps[number]) goToStep(number);
  else if (direction < 0) location.href = before ? `${before}#last` : "index.html";
  else location.href = after || "index.html";
}

function goToSettings(settings) {
  update({ settings, ghost: currentRun() || state.ghost, position: null });
}

function set(control, value) {
  if (lesson.controls[control] && lesson.controls[control].values[value] !== undefined) {
    goToSettings(state.settings.map((old, i) => (i === control ? value : old)));
  }
}

function answer(choice) {
  if (!isAsking() || choice > step().choices.length) return;
  choices[state.number] = choice;
  draw();
}

function outcome() {
  const { choices: names, answer: right } = step();
  const said = choices[state.number];
  if (said && said === right) return element("p", { class: "right" }, `✓ You said: ${names[said - 1]}.`);
  const parts = [said && `${right ? "✗ " : ""}You said: ${names[said - 1]}.`, right && `Measured: ${names[right - 1]}.`];
  return element("p", { class: "mistaken" }, parts.filter(Boolean).join(" "));
}

function goalLine() {
  const { goal } = step();
  if (!goal.length) return element("p", { class: "quiet" }, "This task needs an edit, so it needs warpwatch itself.");
  const done = goal.includes(lesson.runs.indexOf(currentRun()));
  return element("p", { class: done ? "right" : "quiet" }, done ? "✓ Done." : "○ Not yet.");
}

function words() {
  const { text, prompt, question, caution, goal } = step();
  if (isAsking()) {
    const buttons = step().choices.map((name, i) => button(`choice-${i}`, {}, () => answer(i + 1), `${i + 1}. ${name}`));
    return [
      element("p", {}, prompt),
      element("fieldset", {}, element("legend", {}, `Predict: ${question}`), buttons, button("skip", { class: "quiet" }, () => answer(0), "Skip")),
    ];
  }
  return [
    element("p", {}, text.replace(/(\d) ([nµm]?s|[KMG]B)\b/g, "$1\u00a0$2")), // A figure keeps its unit on its row.
    caution && element("p", { class: "bad" }, `✗ The text above does not hold on this card: ${caution}`),
    question && outcome(),
    goal && goalLine(),
  ];
}

// The lines that the step speaks of, where the open view does not show them itself.
function excerpt() {
  const run = currentRun();
  const { words: wanted, lines: count } = step();
  if (!run || !wanted || state.view === "code" || (state.view === "warp" && !isAsking())) return [];
  const warp = pooled(run.warp);
  const sources = [kernelSource(run, warp && warp.openings[state.number][0]), markup(run.code)].map(codeLines);
  const lines = sources.find((source) => source.some((line) => line.includes(wanted))) || [];
  const first = lines.findIndex((line) => line.includes(wanted));
  const texts = lines.slice(first, first + count);
  const indent = Math.min(...texts.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  return [texts.length > 0 && element("pre", {}, texts.map((text) => text.slice(indent)).join("\n"))];
}

function controlFor(each, i) {
  const value = state.settings[i];
  if (!each.key) {
    const knob = select(`control-${i}`, each.title, each.values, value, (chosen) => {
      state.knob = i - firstKnob;
      set(i, chosen);
    });
    knob.classList.toggle("current", i - firstKnob === state.knob);
    return knob;
  }
  const attributes = { "aria-pressed": String(value === 1), "aria-keyshortcuts": each.key, class: value !== each.usual && "unusual" };
  return (each.shown || value !== each.usual) && button(`control-${i}`, attributes, () => set(i, 1 - value),
    element("kbd", { "aria-hidden": "true" }, each.key), ` ${each.title} `, element("b", {}, each.values[value]));
}

function unrecorded() {
  const distance = (run) => run.settings.reduce((sum, value, i) => sum + Math.abs(value - state.settings[i]), 0);
  const nearest = lesson.runs.reduce((best, run) => (distance(run) < distance(best) ? run : best));
  const changes = lesson.controls
    .map((each, i) => nearest.settings[i] !== state.settings[i] && `${each.title} ${each.values[nearest.settings[i]]}`);
  return [
    element("p", {}, "These settings were not recorded, so there is nothing to show."),
    button("nearest", {}, () => goToSettings(nearest.settings), `Go to the nearest that was: ${changes.filter(Boolean).join(", ")}`),
  ];
}

function panel(view) {
  const run = currentRun();
  if (isAsking() && !view.hasNoFigures) return [element("p", { class: "quiet" }, "The figures come once you have made your prediction.")];
  if (!run) return unrecorded();
  return view.draw({
    ...state,
    run,
    step: step(),
    changed: isChanged(),
    hides: (part) => !isChanged() && step().hide.includes(part),
    aim: (position) => update({ position }),
    chooseKnob: (knob) => update({ knob }),
  });
}

function tab(view) {
  const open = view.name === state.view;
  const attributes = { role: "tab", "aria-selected": String(open), "aria-controls": "view", tabindex: open ? 0 : -1 };
  return button(`tab-${view.name}`, attributes, () => update({ view: view.name }), view.title);
}

// What a screen reader is told after a change of settings.
function announcement() {
  const run = currentRun();
  if (isAsking() || !isChanged()) return "";
  if (!run) return "Not recorded.";
  return all(markup(run.bars), "tbody tr").map((row) => `${row.cells[0].textContent} ${row.querySelector(".figure").textContent}`).join(", ");
}

function fill(id, nodes) {
  byId(id).replaceChildren(...nodes.filter(Boolean));
}

function draw() {
  const focused = document.activeElement.id;
  const view = openViews().find((each) => each.name === state.view) || views[0];
  const said = element("div", {}, words());
  state.view = view.name;
  byId("place").textContent = `Step ${state.number + 1} of ${lesson.steps.length}`;
  if (currentRun()) byId("source").textContent = currentRun().source;
  // A live region is read out whenever it is filled, so it is left alone if it says the same.
  if (said.textContent !== byId("words").textContent) fill("words", [said]);
  fill("excerpt", excerpt());
  fill("controls", [...lesson.controls.map(controlFor), isChanged() && button("reset", {}, () => goToSettings(step().settings), "Reset")]);
  fill("tabs", openViews().map(tab));
  fill("view", panel(view));
  byId("view").setAttribute("aria-labelledby", `tab-${view.name}`);
  byId("status").textContent = announcement();
  if (focused) (byId(focused) || byId("words")).focus({ preventScroll: true });
  const opening = byId("opening");
  if (opening) opening.closest(".tall").scrollTop = opening.offsetTop - 100;
}

function nextView(direction) {
  const open = openViews();
  const at = open.findIndex((view) => view.name === state.view);
  update({ view: open[(at + direction + open.length) % open.length].name });
}

function nextLine(direction) {
  const chosen = document.querySelector("#view tr.chosen");
  const row = chosen && (direction > 0 ? chosen.nextElementSibling : chosen.previousElementSibling);
  if (row) row.click();
}

function nextKnob(direction) {
  const count = Math.max(lesson.controls.length - firstKnob, 1);
  update({ knob: (state.knob + direction + count) % count });
}

function turnKnob(direction) {
  set(firstKnob + state.knob, state.settings[firstKnob + state.knob] + direction);
}

const keys = new Map([
  ["ArrowRight", () => move(1)],
  ["ArrowLeft", () => move(-1)],
  ["+", () => turnKnob(1)],
  ["=", () => turnKnob(1)],
  ["-", () => turnKnob(-1)],
  ["]", () => nextKnob(1)],
  ["[", () => nextKnob(-1)],
  ["r", () => goToSettings(step().settings)],
  ["v", () => nextView(1)],
  ["z", () => update({ zoomed: !state.zoomed })],
  ...lesson.controls.slice(0, firstKnob).map((each, i) => [each.key, () => set(i, 1 - state.settings[i])]),
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((choice) => [String(choice), () => answer(choice)]),
]);

// The arrows belong to whatever has the focus, if that has a use for them.
function actionFor(event) {
  const across = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const down = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (across && event.target.closest("[role=tab]")) {
    return () => {
      nextView(across);
      byId(`tab-${state.view}`).focus();
    };
  }
  if (!byId("shortcuts").checked || event.target.closest("select")) return null;
  if ((across || down) && event.target.closest(".wide, .tall")) return null;
  if (down) return state.view === "warp" && (() => nextLine(down));
  return keys.get(event.key);
}

function stepInAddress() {
  const wanted = location.hash === "#last" ? lesson.steps.length : Number(location.hash.slice(1));
  return lesson.steps[wanted - 1] ? wanted - 1 : 0;
}

document.addEventListener("keydown", (event) => {
  const action = !event.ctrlKey && !event.altKey && !event.metaKey && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
window.addEventListener("hashchange", () => goToStep(stepInAddress()));
byId("back").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("terms").append(markup(lesson.terms));
goToStep(stepInAddress());
