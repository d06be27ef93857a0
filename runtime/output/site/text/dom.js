/* exported lesson, pooled, element, button, select, chart, table */
// What the other scripts share. Text enters the page only as text nodes. The one exception is a
// chart, whose markup warpwatch has already escaped.
"use strict";

const lesson = JSON.parse(document.getElementById("lesson").textContent);

function pooled(number) {
  return number === null ? null : lesson.pool[number];
}

// An attribute that is false is left out, and one that is a function listens to its event. A child
// that is false, null or empty is left out.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// The id lets the focus return to it after the page is drawn again.
function button(id, attributes, click, ...children) {
  return element("button", { type: "button", id, click, ...attributes }, ...children);
}

function select(id, title, names, chosen, choose) {
  const options = names.map((name, i) => element("option", { selected: i === chosen && "" }, name));
  const change = (event) => choose(event.target.selectedIndex);
  return element("label", {}, title, " ", element("select", { id, change }, options));
}

// A chart keeps a size that can be read, and scrolls sideways on a phone.
function chart(number, label) {
  const node = element("div", { class: "chart wide", role: "group", "aria-label": label, tabindex: 0 });
  node.innerHTML = pooled(number);
  return node;
}

function table(attributes, titles, rows) {
  const heads = titles.filter(Boolean).map((title) => element("th", { scope: "col" }, title));
  return element("table", attributes, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, rows));
}
