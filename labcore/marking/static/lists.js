// Keyboard selection and filtering, of table rows and of reusable comments.

import { storeDraft } from "./drafts.js";

const LAST_PARAGRAPH = /(?<=^|\n\n)(?:(?!\n\n).)*$/s;

function containsWords(text, query) {
  return query.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

/** Focuses the row `step` away from the focused one. Returns whether there are any rows. */
export function moveRowFocus(step) {
  const rows = [...document.querySelectorAll("tr:not([hidden]) [data-row]")];
  const index = rows.indexOf(document.activeElement);
  rows[index < 0 ? 0 : index + step]?.focus();
  return rows.length > 0;
}

export function filterRows(query) {
  for (const row of document.querySelectorAll("tr:has([data-row])")) {
    row.hidden = !containsWords(row.textContent, query);
  }
}

function listSuggestions(field) {
  return [...(document.getElementById(field.dataset.suggestions)?.children ?? [])];
}

/** Shows the comments that contain the words of the paragraph being typed. */
export function filterSuggestions(field, query = LAST_PARAGRAPH.exec(field.value)[0]) {
  for (const suggestion of listSuggestions(field)) {
    suggestion.classList.toggle("unmatched", !containsWords(suggestion.dataset.suggestion, query));
    suggestion.classList.remove("active");
  }
}

/** Moves the selection by `step`, unless `isDryRun`. Returns whether it can move. */
export function moveSuggestion(field, step, isDryRun = false) {
  const suggestions = listSuggestions(field).filter((each) => each.checkVisibility());
  const index = suggestions.findIndex((each) => each.classList.contains("active"));
  const canMove = index + step >= -1 && index + step < suggestions.length;
  if (canMove && !isDryRun) {
    suggestions[index]?.classList.remove("active");
    suggestions[index + step]?.classList.add("active");
    suggestions[index + step]?.scrollIntoView({ block: "nearest" });
  }
  return canMove;
}

/** Puts the selected comment, if any, in place of the words that were typed to find it. */
export function takeSuggestion(field) {
  const text = listSuggestions(field).find((each) => each.matches(".active"))?.dataset.suggestion;
  if (text === undefined) return;
  const isUnedited = field.value && field.value === field.defaultValue;
  field.value = isUnedited ? `${field.value}\n\n${text}` : field.value.replace(LAST_PARAGRAPH, () => text);
  storeDraft(field);
}
