// The server renders every screen, and the page shows a change only after the store holds it.
// Templates bind behaviour with attributes:
//
//   data-key="F Ctrl+Z"      these keys activate the link or button, or focus the field
//   form[data-action]        posts its fields to that function of actions.py, and then refreshes
//   data-saves-on-blur       the form is also posted when its field loses the focus
//   data-region (with an id) a refresh replaces the element if its HTML has changed
//   data-row, data-filter    a link that ↑ and ↓ select, and a field that filters such rows
//   data-scroll              ↑ and ↓ scroll the last visible one, on a screen without rows
//   data-dialog="id"         toggles that dialog, and focuses the field in data-focus
//   data-panel="name"        shows the element with the same data-panel-content
//   data-initial-focus       has the focus when the screen opens

import { discardDrafts, hasDrafts, listFields, storeDraft } from "./drafts.js";
import { filterRows, filterSuggestions, moveRowFocus, moveSuggestion, takeSuggestion } from "./lists.js";
import { getScreen, initializeScreen, selectPanel, showScreen } from "./screen.js";

const POLL_INTERVAL_MS = 1000;
const STATUS_TIMEOUT_MS = 10_000;
const ACTION_TIMEOUT_MS = 90_000; // the store waits up to a minute for another writer
const NOTICE_DURATION_MS = 6000;
const SCROLL_STEP_PIXELS = 120;

const tabId = (sessionStorage.tabId ??= crypto.randomUUID());
const status = { isOnline: true, isSaving: false, publishedRevision: null };
// Jobs run in order, so a key typed during a request applies to the screen that it returns.
const jobs = [];
let noticeTimer;

class RefusalError extends Error {}

function showStatus() {
  document.body.dataset.connection = status.isOnline ? "online" : "offline";
  const conditions = { offline: !status.isOnline, saving: status.isSaving, draft: hasDrafts() };
  const name = Object.keys(conditions).find((key) => conditions[key]);
  const isPublished = status.publishedRevision === getScreen().dataset.revision;
  document.body.dataset.status = name ?? (isPublished ? "saved" : "publishing");
}

function showNotice(text, isError = false) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  notice.className = isError ? "error" : "";
  clearTimeout(noticeTimer);
  if (!isError) noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_DURATION_MS);
}

/** Returns the response's text. Throws a RefusalError for an error that the server explains. */
async function request(url, options = {}, timeout = ACTION_TIMEOUT_MS) {
  let response, text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(timeout) });
    text = await response.text();
  } catch (error) {
    status.isOnline = false;
    throw error;
  }
  status.isOnline = response.status !== 403; // a restarted server has another token
  if (!response.ok) throw new RefusalError(text);
  return text;
}

async function enqueue(job) {
  if (jobs.push(job) > 1) return;
  document.body.ariaBusy = "true";
  while (jobs.length) {
    try {
      await jobs[0]();
      jobs.shift();
    } catch (error) {
      jobs.length = 0; // the later keys were meant for a screen that did not appear
      if (error instanceof RefusalError) showNotice(error.message, true);
      else if (status.isOnline) reportError(error);
    }
    status.isSaving = false;
    showStatus();
  }
  document.body.ariaBusy = "false";
}

async function loadScreen(url, historyMethod = "pushState") {
  const isNew = showScreen(await request(url));
  history[isNew ? historyMethod : "replaceState"](null, "", getScreen().dataset.url);
}

async function postForm(form) {
  const body = new URLSearchParams(new FormData(form));
  body.set("tab", tabId);
  body.set("names", new URLSearchParams(location.search).get("names") ?? "");
  status.isSaving = true;
  showStatus();
  const result = JSON.parse(await request(`/actions/${form.dataset.action}`, { method: "POST", body }));
  discardDrafts(form);
  if (form.contains(document.activeElement)) document.activeElement.blur();
  const dialog = form.closest("dialog");
  if (dialog && !hasDrafts(dialog)) dialog.close();
  try {
    await loadScreen(result.url ?? getScreen().dataset.url);
  } finally {
    showNotice(result.notice);
  }
}

/** Returns `element`, or its counterpart if a refresh has replaced it since it was clicked. */
function findCurrent(element) {
  return element.isConnected ? element : (document.getElementById(element.id) ?? element);
}

function focusField(field) {
  field.focus();
  if (field.matches("input")) field.select();
  else field.setSelectionRange(field.value.length, field.value.length);
}

function toggleDialog(opener) {
  const dialog = document.getElementById(opener.dataset.dialog);
  if (dialog.open) return dialog.close();
  dialog.showModal();
  const field = document.getElementById(opener.dataset.focus) ?? listFields(dialog)[0];
  if (field) focusField(field);
}

async function activate(element) {
  if (isField(element)) focusField(element);
  else if (element.matches("[data-dialog]")) toggleDialog(element);
  else if (element.matches("[data-panel]")) selectPanel(element.dataset.panel);
  else if (element.matches("a")) {
    await loadScreen(element.href);
    showNotice("");
  } else if (element.form) await postForm(element.form);
  else element.click();
}

function isField(element) {
  return element.matches("textarea, input:not([type=hidden])");
}

/** Returns a name such as "F" or "Shift+2". A non-Latin layout uses the key's position. */
function getKeyName({ key, code, ctrlKey, metaKey, shiftKey }) {
  const digit = /^Digit(\d)$/.exec(code)?.[1];
  let name = key;
  if (/^[a-z]$/i.test(key)) name = key.toUpperCase();
  else if (digit && !/^[\d?/]$/.test(key)) name = (shiftKey ? "Shift+" : "") + digit;
  else if (/^\p{L}$/u.test(key) && code.startsWith("Key")) name = code.slice(3);
  return (ctrlKey || metaKey ? "Ctrl+" : "") + name;
}

function findKeyTarget(name) {
  const scope = document.querySelector("dialog[open]");
  return [...(scope ?? document).querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key.split(" ").includes(name) && element.closest("dialog") === scope,
  );
}

/** Returns the handler of a key in `field`, or undefined if the key edits its text. */
function getFieldHandler(field, { key, shiftKey }) {
  if (key === "Escape") {
    return () => {
      if (field.form) discardDrafts(field.form);
      field.blur();
      field.closest("dialog")?.close();
    };
  }
  if (key === "ArrowDown" || key === "ArrowUp") {
    const step = key === "ArrowDown" ? 1 : -1;
    if ("filter" in field.dataset) return () => moveRowFocus(step);
    if (field.matches("dialog input")) {
      const column = listFields(field.closest("dialog")).filter(({ name }) => name === field.name);
      return () => focusField(column[column.indexOf(field) + step] ?? field);
    }
    const isAtEnd = field.selectionStart === field.value.length;
    if (field.dataset.suggestions && isAtEnd && moveSuggestion(field, step, true)) {
      return () => moveSuggestion(field, step);
    }
  }
  if (key !== "Enter" || shiftKey) return undefined;
  if ("filter" in field.dataset) return () => moveRowFocus(1) && activate(document.activeElement);
  return () => {
    // Enter in a filled field first visits an empty one after it, such as a missing reason.
    const fields = listFields(field.form);
    const emptyField = fields.slice(fields.indexOf(field) + 1).find(({ value }) => !value);
    if (emptyField && field.value) return focusField(emptyField);
    takeSuggestion(field);
    return postForm(field.form);
  };
}

function getKeyHandler(event) {
  const focused = document.activeElement;
  if (isField(focused)) return getFieldHandler(focused, event);
  const name = getKeyName(event);
  if (name === "Enter" && focused.matches("a, button, summary")) return () => activate(focused);
  const target = findKeyTarget(name);
  if (target) return () => activate(target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[name];
  if (!step || document.querySelector("dialog[open]")) return undefined;
  return () => {
    const areas = [...document.querySelectorAll("[data-scroll]")].filter((area) => area.checkVisibility());
    if (!moveRowFocus(step)) areas.at(-1)?.scrollBy({ top: step * SCROLL_STEP_PIXELS });
  };
}

/** Applies a key that was typed during a request, whose default action was therefore cancelled. */
function replayKey(event) {
  const handler = getKeyHandler(event);
  if (handler) return handler();
  const field = document.activeElement;
  if (event.key === "Escape") document.querySelector("dialog[open]")?.close();
  if (!isField(field)) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key === "Enter") document.execCommand("insertText", false, "\n");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
  else if (event.key === "Tab") {
    const fields = listFields(field.form ?? document);
    focusField(fields[fields.indexOf(field) + (event.shiftKey ? -1 : 1)] ?? field);
  }
}

document.addEventListener("keydown", (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey) && getKeyName(event) !== "Ctrl+Z";
  if (isShortcut || event.altKey || event.isComposing || /^(F\d+|Shift)$/.test(event.key)) return;
  const handler = getKeyHandler(event);
  const isTyping = isField(document.activeElement) && !handler && !status.isSaving && jobs.length < 2;
  if (isTyping || !(handler || jobs.length)) return;
  event.preventDefault();
  // A held key must not mark or skip answers that nobody has seen.
  if (event.repeat && (jobs.length || !event.key.startsWith("Arrow"))) return;
  enqueue(() => replayKey(event));
});

document.addEventListener("click", (event) => {
  const element = event.target.closest("a[href^='/'], button, [data-dialog]");
  if (!element || element.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (!element.form && !element.matches("a, [data-dialog], [data-panel]")) return;
  event.preventDefault();
  if (event.detail) element.blur(); // after a mouse click, Enter still moves on
  enqueue(() => activate(findCurrent(element)));
});

document.addEventListener("close", ({ target }) => {
  if (!target.open) discardDrafts(target);
  showStatus();
}, true);

document.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("input", ({ target }) => {
  if ("filter" in target.dataset) return filterRows(target.value);
  storeDraft(target);
  filterSuggestions(target);
  showStatus();
});

// Keeps the focus in the comment, whose saving would replace the button before the click ends.
document.addEventListener("mousedown", (event) => {
  const field = document.activeElement;
  if (!field.form?.matches("[data-saves-on-blur]") || !event.target.closest("a, button")) return;
  event.preventDefault();
  document.addEventListener("click", () => field.blur(), { capture: true, once: true });
});

document.addEventListener("focusout", ({ target }) => {
  const form = target.form;
  if (!form?.matches("[data-saves-on-blur]") || !document.hasFocus() || status.isSaving) return;
  if (hasDrafts(form)) enqueue(() => form.isConnected && hasDrafts(form) && postForm(form));
  filterSuggestions(target, "");
});

window.addEventListener("popstate", () => enqueue(() => loadScreen(location.href, "replaceState")));

async function pollStatus() {
  try {
    const { revision, isPublished, error } = JSON.parse(await request("/status", {}, STATUS_TIMEOUT_MS));
    const isCurrent = revision === getScreen().dataset.revision;
    status.publishedRevision = isPublished && !error ? revision : null;
    document.getElementById("publish-error").textContent = error;
    // A refresh under a field in use would move the cursor, and hide a conflicting change.
    const isEditing = isField(document.activeElement) && document.activeElement.form;
    if (!isCurrent && !isEditing && !jobs.length) {
      enqueue(() => loadScreen(getScreen().dataset.url, "replaceState"));
    }
  } catch (error) {
    if (status.isOnline) showNotice(error.message, true);
  }
  showStatus();
  setTimeout(pollStatus, POLL_INTERVAL_MS);
}

initializeScreen();
history.replaceState(null, "", getScreen().dataset.url); // removes the token from the address
document.body.ariaBusy = "false";
showStatus();
pollStatus();
