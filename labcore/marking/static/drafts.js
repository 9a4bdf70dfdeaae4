// Text that is typed but not yet saved. It survives a refresh, a reload and a lost server.

/** Returns the text fields of the forms inside `scope`. */
export function listFields(scope) {
  return [...scope.querySelectorAll("form :is(textarea, input:not([type=hidden]))")];
}

function getStorageKey(field) {
  const { student, task } = field.form.elements;
  return JSON.stringify(["draft", student?.value, task?.value, field.id]);
}

/** Records the text of `field`, with the stored value that the edit started from. */
export function storeDraft(field) {
  const isDraft = field.value !== field.defaultValue;
  field.classList.toggle("draft", isDraft);
  if (!isDraft) return localStorage.removeItem(getStorageKey(field));
  const draft = { value: field.value, base: field.form.elements.base?.value };
  localStorage.setItem(getStorageKey(field), JSON.stringify(draft));
}

export function restoreDrafts() {
  for (const field of listFields(document)) {
    const draft = JSON.parse(localStorage.getItem(getStorageKey(field)));
    if (!draft || field.matches(".draft, dialog:not([open]) *")) continue;
    field.value = draft.value;
    if (field.form.elements.base) field.form.elements.base.value = draft.base;
    storeDraft(field);
  }
}

export function discardDrafts(scope) {
  for (const field of listFields(scope)) {
    field.value = field.defaultValue;
    storeDraft(field);
  }
}

export function hasDrafts(scope = document) {
  return scope.querySelector(".draft") !== null;
}
