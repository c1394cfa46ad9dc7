// Form behaviour shared by all pages.

// Prevents a double click from submitting a form twice. The page may stay loaded, as after a download, so the block
// expires after RESUBMIT_DELAY_MS.
{
  const RESUBMIT_DELAY_MS = 10_000;
  let lastSubmission = {};

  // A listener on `window` runs after the handlers of forms that are submitted by a script.
  window.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    const data = JSON.stringify([...new FormData(form)].map(([name, value]) => [name, value.name ?? value]));
    const isDuplicate = form === lastSubmission.form && submitter === lastSubmission.submitter && data === lastSubmission.data;
    if (isDuplicate && event.timeStamp < lastSubmission.time + RESUBMIT_DELAY_MS) event.preventDefault();
    else lastSubmission = { form, submitter, data, time: event.timeStamp };
  });
  window.addEventListener("pageshow", ({ persisted }) => {
    if (persisted) lastSubmission = {};
  });
}

// A form that applies a preview also submits the current values of the settings form, which may have been edited.
for (const form of document.querySelectorAll("form[data-settings]")) {
  form.addEventListener("formdata", ({ formData }) => {
    formData.set("typed", new URLSearchParams(new FormData(document.getElementById(form.dataset.settings))));
  });
}

// A form with `data-include` also submits the field with that id, which belongs to another form.
for (const form of document.querySelectorAll("form[data-include]")) {
  const field = document.getElementById(form.dataset.include);
  form.addEventListener("formdata", ({ formData }) => formData.set(field.name, field.value));
}

/** Returns whether the user has chosen the radio button `field`, or changed the text of any other field. */
function isEdited(field) {
  return field.type === "radio" ? field.checked : field.value !== field.defaultValue;
}

// Submitting one form reloads the page. The input of its other forms with `data-draft` is restored afterwards.
for (const form of document.querySelectorAll("form[data-draft]")) {
  const fields = [...form.querySelectorAll("textarea, input:not([type=hidden])")];
  const storageKey = `draft:${location.pathname}:${form.dataset.draft}:${fields[0].name}`;
  try {
    const draft = JSON.parse(sessionStorage.getItem(storageKey)) ?? {};
    sessionStorage.removeItem(storageKey);
    for (const field of fields.filter(({ name }) => name in draft)) {
      if (field.type === "radio") field.checked = field.value === draft[field.name];
      else field.value = draft[field.name];
    }
  } catch {
    continue; // storage is forbidden
  }
  window.addEventListener("submit", ({ target }) => {
    if (target === form) return sessionStorage.removeItem(storageKey);
    const unsentFields = fields.filter(
      (field) => field.id !== target.dataset.include && isEdited(field),
    );
    sessionStorage.setItem(
      storageKey,
      JSON.stringify(Object.fromEntries(unsentFields.map(({ name, value }) => [name, value]))),
    );
  });
}

// Copies a link or token. The Clipboard API is unavailable over plain HTTP, so the text is left selected.
for (const button of document.querySelectorAll("[data-copied]")) {
  button.addEventListener("click", async () => {
    const field = button.previousElementSibling;
    field.select();
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(field.value);
    button.textContent = button.dataset.copied;
  });
}
