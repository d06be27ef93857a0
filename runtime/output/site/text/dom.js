/* exported lesson, pooled, markup, all, element, button, select */
// What the other scripts share. Figures come as the markup that a report has too, in which warpwatch
// has escaped every text. Any other text enters the page only as text nodes.
"use strict";

const lesson = JSON.parse(document.getElementById("lesson").textContent);

function pooled(number) {
  return number === null ? null : lesson.pool[number];
}

function all(node, selector) {
  return [...node.querySelectorAll(selector)];
}

// A fresh copy of some pooled markup, less the parts that the scene's step hides.
function markup(number, scene) {
  const template = document.createElement("template");
  template.innerHTML = (pooled(number) || []).map(pooled).join("\n");
  const hidden = ["result", "findings", "comparison", "busy", "counts"].filter((part) => scene && scene.hides(part));
  for (const part of hidden) all(template.content, `.${part}`).forEach((node) => node.remove());
  return document.importNode(template.content, true);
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
