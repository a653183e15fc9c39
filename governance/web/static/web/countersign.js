// Small things that any page may use. Each finds its elements by a data attribute.

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("click", ".menu-button", (button) => {
  const open = document.getElementById("menu").classList.toggle("open");
  button.setAttribute("aria-expanded", open);
});

on("click", "[data-formset] > [data-add]", (button) => {
  const formset = button.parentElement;
  const total = formset.querySelector(`[name="${formset.dataset.formset}-TOTAL_FORMS"]`);
  const blank = formset.querySelector(":scope > template");
  blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll("__prefix__", total.value++));
  blank.previousElementSibling.querySelector("select, input").focus();
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  button.textContent = "Copied";
});

// Times are shown in the reader's own zone, from the next page on.
const zone = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; samesite=lax; max-age=31536000`;
document.cookie = location.protocol === "https:" ? `__Host-${zone}; secure` : zone;

// Uploads

on("htmx:xhr:progress", "form", (form, { detail }) => {
  const box = form.querySelector(".uploading");
  if (!box || !detail.total) return;
  const percent = Math.round((100 * detail.loaded) / detail.total);
  box.hidden = false;
  box.querySelector("progress").value = percent;
  box.querySelector("span").textContent = percent < 100 ? `Sending… ${percent}%` : "Saving…";
});

function showFailure(form, { detail }) {
  const failure = form.querySelector("[data-failure]");
  if (!failure) return;
  form.querySelector(".uploading").hidden = true;
  failure.hidden = false;
  failure.textContent =
    detail.xhr.status === 413 && detail.xhr.responseText.length < 200
      ? detail.xhr.responseText
      : "That did not go through. What you typed is still here, so try again.";
}
on("htmx:responseError", "form", showFailure);
on("htmx:sendError", "form", showFailure);

// A form that came back with errors: go to the first.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.matches("form")) return;
  const first = target.querySelector(".notice.error:not([hidden]), [aria-invalid]");
  first?.scrollIntoView({ block: "center" });
  first?.focus();
});
