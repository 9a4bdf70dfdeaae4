// Replacement of the screen, or of its changed regions, by newly served HTML.

import { restoreDrafts } from "./drafts.js";
import { filterRows } from "./lists.js";

let servedRegions = new Map(); // the HTML as served, by region id
let panelName = ""; // stays selected from one answer to the next

export function getScreen() {
  return document.getElementById("screen");
}

function readRegions(screen) {
  return new Map([...screen.querySelectorAll("[data-region]")].map((each) => [each.id, each.outerHTML]));
}

function showPanel() {
  for (const tab of document.querySelectorAll("[data-panel]")) {
    tab.ariaPressed = String(tab.dataset.panel === panelName);
  }
  for (const content of document.querySelectorAll("[data-panel-content]")) {
    content.hidden = content.dataset.panelContent !== panelName;
  }
}

/** Shows the panel `name`, or the default one if it is already shown. */
export function selectPanel(name) {
  panelName = name === panelName ? "" : name;
  showPanel();
}

export function initializeScreen() {
  servedRegions = readRegions(getScreen());
  showPanel();
  restoreDrafts();
  document.querySelector("[data-initial-focus]")?.focus();
}

function replaceChangedRegions(screen, regions) {
  const focusedId = document.activeElement.id;
  for (const [id, html] of regions) {
    if (html === servedRegions.get(id)) continue;
    const region = document.getElementById(id);
    const scrolled = [region, ...region.querySelectorAll(".scroll[id]")];
    const offsets = scrolled.map((area) => [area.id, area.scrollTop]);
    region.replaceWith(screen.querySelector(`#${CSS.escape(id)}`));
    showPanel();
    for (const [areaId, top] of offsets) if (top) document.getElementById(areaId)?.scrollTo({ top });
  }
  servedRegions = regions;
  getScreen().dataset.revision = screen.dataset.revision;
  restoreDrafts();
  const query = document.querySelector("[data-filter]")?.value;
  if (query) filterRows(query);
  document.getElementById(focusedId)?.focus({ preventScroll: true });
}

/** Shows the page `html`. Returns whether it is another screen than the current one. */
export function showScreen(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const screen = page.getElementById("screen");
  const regions = readRegions(screen);
  const isNew = screen.dataset.url !== getScreen().dataset.url;
  document.title = page.title;
  if (isNew || String([...regions.keys()]) !== String([...servedRegions.keys()])) {
    getScreen().replaceWith(screen);
    initializeScreen();
  } else {
    replaceChangedRegions(screen, regions);
  }
  return isNew;
}
