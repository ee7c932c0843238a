// Saving without losing what was typed, keyboard shortcuts, and comments on lines.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const fields = (form) => all("input:not([type=hidden]), textarea", form);
const isEdited = (field) => field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
const fieldName = (field) => field.type === "checkbox" ? `${field.name} ${field.value}` : field.name;
const formNamed = (name) => all("form").find((form) => form.dataset.name === name);
let isSaving = false;

async function save(form, button) {
  if (isSaving) return;
  isSaving = true;
  const body = new URLSearchParams(new FormData(form, button));
  const answer = await fetch(form.action, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ problem: "The app did not answer. Is `grader serve` running? What you typed is still here." }));
  if (answer.problem && !answer.conflict) {
    form.querySelector(".problem").textContent = `Not saved. ${answer.problem}`;
    isSaving = false;
  } else if (answer.next) {
    sessionStorage.carried = JSON.stringify({ saved: true });
    location.assign(answer.next);
  } else {
    reload({ saved: !answer.problem, problem: answer.problem }, form);
  }
}

// The page shows the gradebook as it now is, and keeps whatever was typed and not saved.
function reload(news, sent) {
  const drafts = all("form[data-name]")
    .filter((form) => (form === sent ? news.problem : fields(form).some(isEdited)))
    .map((form) => ({
      name: form.dataset.name,
      line: form.dataset.line,
      // The refused form now shows the newer decision. The others keep the revision that they saw.
      seen: form === sent ? null : form.elements.seen.value,
      typed: fields(form).filter((field) => form === sent || isEdited(field))
        .map((field) => [fieldName(field), field.type === "checkbox" ? field.checked : field.value]),
    }));
  const open = all("details[open][id]").map(({ id }) => id);
  sessionStorage.carried = JSON.stringify({ ...news, drafts, open, sent: sent?.dataset.name });
  location.reload();
}

function restore({ saved, problem, sent, drafts = [], open = [] }) {
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  for (const { name, line, seen, typed } of drafts) {
    if (line) all(line).forEach(commentForm); // a new comment has no form until then
    const form = formNamed(name), values = new Map(typed);
    for (const field of form ? fields(form) : []) {
      const value = values.get(fieldName(field));
      if (value !== undefined) field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
    if (form && seen) form.elements.seen.value = seen;
  }
  if (problem) {
    const place = formNamed(sent)?.querySelector(".problem") ?? document.querySelector("main > .problem");
    place.textContent = `Not saved. ${problem}`;
    place.scrollIntoView({ block: "nearest" });
  } else if (saved) {
    document.querySelector("#saved").textContent = "Saved";
    setTimeout(() => document.querySelector("#saved").replaceChildren(), 1500);
  }
}

function showTotal() {
  const output = document.querySelector("output");
  if (!output) return;
  const start = parseFloat(output.form.elements.score.value.replace(",", "."));
  const total = all(":checked", output.form).reduce((sum, item) => sum + Number(item.dataset.points), start);
  output.value = isNaN(total) ? "" : Number(Math.min(Math.max(total, 0), output.dataset.most).toFixed(3));
}

function commentForm(button) {
  let form = button.parentElement.nextElementSibling;
  if (!form?.matches("form")) {
    form = document.querySelector("template").content.firstElementChild.cloneNode(true);
    form.elements.cell.value = button.closest(".lines").dataset.cell;
    form.elements.line.value = button.value;
    form.dataset.name = `${form.dataset.name.slice(0, -1)}${form.elements.cell.value} ${button.value}`;
    form.dataset.line = `[data-cell="${form.elements.cell.value}"] button[value="${button.value}"]`;
    button.parentElement.after(form);
  }
  return form;
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
  if (key === "Enter" && event.repeat) return event.preventDefault(); // a held key must not mark the class
  if (key === "Enter" && target.matches("textarea") && !event.shiftKey) {
    event.preventDefault();
    return target.form.requestSubmit();
  }
  if (target.matches("input:not([type=checkbox]), textarea")) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const control = all("[data-key]").find(({ dataset }) => dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input:not([type=checkbox]), textarea")) {
    control.focus();
    control.select();
  } else if (control.matches("summary")) {
    control.parentElement.open = true;
    all("[name=text]", control.parentElement).pop().focus();
  } else {
    control.click();
  }
});
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  save(event.target, event.submitter);
});
addEventListener("click", ({ target }) => target.matches(".lines > div > button") && commentForm(target).elements.text.focus());
addEventListener("input", showTotal);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
document.querySelector("#hide-names")?.addEventListener("change", ({ target }) => {
  document.cookie = `grader-hide-names=${target.checked ? "yes" : ""}; SameSite=Lax; Max-Age=31536000`;
  reload({});
});

// The cookie has the token now, so it need not stay in the address bar.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);
restore(JSON.parse(sessionStorage.carried ?? "{}"));
sessionStorage.removeItem("carried");
showTotal();
