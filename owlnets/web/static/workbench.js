// Sends what the user does to the server, and shows the page that the server renders in answer. It holds no state of
// the work and builds no markup. The templates steer it with attributes:
//
//   data-action    the server's action, run when a form is sent, a field changes or anything else is clicked
//   data-fields    what a click sends; data-then is where to go if the action, and the job that it starts, end well
//   data-fragment  markup to fetch into the element data-into, while the user types or when a <details> opens
//   data-fills     the text field that gets an uploaded file's name
//   data-opens     the dialog that a button opens; data-copies is the text that it copies
//   data-visits    where a form goes, with its fields added to the address
//   data-saves     a form that is also sent while the user types in it
//   data-empties   a field whose text is taken when its form adds something
//   data-key       the key that clicks this button, in the card that has the focus

const TYPING_PAUSE_MS = 150;

const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const parse = (html) => new DOMParser().parseFromString(html, "text/html").body;
const address = (path) => `/${path}?token=${new URLSearchParams(location.search).get("token")}`;

let served = byId("app").cloneNode(true);
let turn = Promise.resolve();
let destination = null;
let watching = false;
let unsent = null;

async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The workbench does not answer. Start it again, and open the new address. Your work is saved.");
  });
  if (!response.ok) throw new Error(await response.text());
  byId("trouble").textContent = "";
  return response;
}

function complain(error) {
  byId("trouble").textContent = error.message;
}

// Actions reach the server in the order that the user took them.
function inTurn(step) {
  turn = turn.then(step).catch(complain);
  return turn;
}

// Changes only what the server changed, so that typed text, open panels and the scroll position stay.
function patch(before, after, live) {
  if (before.isEqualNode(after)) return;
  const copy = (node) => document.importNode(node, true);
  if (before.nodeName !== live.nodeName || !before.cloneNode(false).isEqualNode(after.cloneNode(false))) {
    live.replaceWith(copy(after));
  } else if ([before, live].some((node) => node.childNodes.length !== after.childNodes.length)) {
    live.replaceChildren(...[...after.childNodes].map(copy));
  } else {
    [...live.childNodes].forEach((child, place) => patch(before.childNodes[place], after.childNodes[place], child));
  }
}

async function update() {
  const response = await ask(`/${location.search}&notices=keep`);
  const fresh = parse(await response.text()).querySelector("#app");
  const focused = document.activeElement;
  patch(served, fresh, byId("app"));
  served = fresh;
  if (focused?.id && !focused.isConnected) refocus(focused, byId(focused.id));
  shown();
}

// A field that was replaced while the user typed in it keeps the text.
function refocus(earlier, later) {
  if (later && earlier.matches("input:not([type=file])") && earlier.value !== earlier.defaultValue) {
    later.value = earlier.value;
    if (earlier.selectionStart !== null) later.setSelectionRange(earlier.selectionStart, earlier.selectionEnd);
  }
  later?.focus({ preventScroll: true });
}

function shown() {
  // An address with no view leads to where the work stopped, which moves as the work goes on.
  if (!new URLSearchParams(location.search).has("view")) {
    history.replaceState(null, "", `/${location.search}&view=${document.querySelector("main").id.replace("-view", "")}`);
  }
  numberLines();
  if (byId("job")) watch().catch(complain);
}

function numberLines() {
  const [editor, numbers] = [byId("query"), byId("line-numbers")];
  if (!editor) return;
  numbers.textContent = editor.value.split("\n").map((_, line) => line + 1).join("\n");
  numbers.scrollTop = editor.scrollTop;
}

// Goes to another view or node with one request, where loading the page anew would take five.
async function visit(url, { remember = true, notices = "drop", toTop = true } = {}) {
  const page = parse(await (await ask(`${url}&notices=${notices}`)).text());
  if (remember) history.pushState(null, "", url);
  destination = null;
  served = page.querySelector("#app");
  byId("app").replaceWith(document.importNode(served, true));
  document.title = page.ownerDocument.title;
  if (toTop) scrollTo(0, 0);
  shown();
}

async function settle() {
  await update();
  if (!destination || byId("job")?.matches(":not([data-aside])")) return;
  const { succeeded } = await (await ask(address("job"))).json();
  if (succeeded) await visit(destination, { notices: "keep" });
  destination = null;
}

async function watch() {
  if (watching) return;
  watching = true;
  try {
    for (let job; (job = await (await ask(`${address("job")}&wait`)).json()).running; ) {
      if (!byId("job")) continue;
      if (job.title !== byId("job").dataset.title) break;
      byId("job-stage").textContent = job.stage;
      if (job.fraction) byId("job-progress").value = job.fraction;
      else byId("job-progress").removeAttribute("value");
    }
  } finally {
    watching = false;
  }
  inTurn(settle);
}

// Sends a request; and if the server asks a question in place of acting, again once the user agrees.
async function insist(request) {
  const reply = await (await request(false)).json();
  if (!reply.question) return reply;
  const dialog = byId("question");
  byId("question-text").textContent = reply.question;
  byId("question-yes").textContent = reply.yes;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes" ? (await request(true)).json() : reply;
}

async function act({ action, then }, fields) {
  // Encoding a FormData directly would turn the query's line ends into CRLF.
  const body = new URLSearchParams(typeof fields === "string" ? fields : [...(fields ?? [])]);
  const { accepted, done } = await insist((confirmed) => {
    if (confirmed) body.set("confirmed", "yes");
    return ask(address(`actions/${action}`), { method: "POST", body });
  });
  if (accepted && then && done) return visit(then, { notices: "keep" });
  if (accepted && then) destination = then;
  await settle();
}

function send(element, fields) {
  sendTyped();
  return inTurn(() => act(element.dataset, fields));
}

function sendTyped() {
  if (!unsent) return;
  const { step, timer } = unsent;
  clearTimeout(timer);
  unsent = null;
  inTurn(step);
}

function sendAfterTyping(step) {
  clearTimeout(unsent?.timer);
  unsent = { step, timer: setTimeout(sendTyped, TYPING_PAUSE_MS) };
}

// The page stays as it is, so that the typing is not disturbed.
function save(form) {
  return ask(address(`actions/${form.dataset.action}`), { method: "POST", body: new URLSearchParams(new FormData(form)) });
}

async function upload(input, files) {
  if (!files.length) return;
  const zone = input.closest("label");
  zone.classList.add("busy");
  try {
    for (const file of files) {
      const url = address(`uploads/${encodeURIComponent(file.name)}`);
      const put = (confirmed) => ask(confirmed ? `${url}&confirmed=yes` : url, { method: "PUT", body: file });
      if (!(await insist(put)).accepted) return await inTurn(update);
    }
  } finally {
    zone.classList.remove("busy");
    input.value = "";
  }
  if (input.dataset.fills) byId(input.dataset.fills).value = files[0].name;
  else await send(input, [...new FormData(input.form ?? undefined), ...files.map((file) => ["uploaded", file.name])]);
}

// Through a blob, since browsers save a download's address, and so the token, with the file.
async function download(button) {
  const name = button.dataset.download;
  sendTyped();
  await turn;
  button.classList.add("busy");
  const response = await ask(address(`files/${name}`)).finally(() => button.classList.remove("busy"));
  if (response.status === 200) {
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  inTurn(update);
}

async function fill(element) {
  const typed = element.value;
  const search = typed === undefined ? "" : `&search=${encodeURIComponent(typed.slice(0, 500))}`;
  const html = await (await ask(element.dataset.fragment + search)).text();
  if (typed === element.value) byId(element.dataset.into)?.replaceChildren(...parse(html).childNodes);
}

async function copy(button) {
  await navigator.clipboard.writeText(button.dataset.copies);
  button.classList.add("copied");
  await pause(1200);
  button.classList.remove("copied");
}

function steer(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  const cards = [...document.querySelectorAll(".proposal")];
  const card = event.target.closest(".proposal");
  const key = event.key.toLowerCase();
  const button = [...(card?.querySelectorAll("[data-key]") ?? [])].find(({ dataset }) => dataset.key === key);
  if (button && event.repeat) return;
  const step = button ? 1 : { j: 1, k: -1 }[key];
  if (step) cards[card ? cards.indexOf(card) + step : 0]?.focus();
  if (button?.ariaPressed === "false") button.click();
}

// Calls `handle` for events within an element that fits `selector`, also one that a later update brings.
function on(type, selector, handle) {
  const listener = async (event) => {
    const element = event.target.closest?.(selector);
    if (element) await handle(element, event);
  };
  document.addEventListener(type, (event) => listener(event).catch(complain), true);
}

on("submit", "form[data-action]", (form, event) => {
  event.preventDefault();
  form.closest("dialog")?.close();
  const fields = new FormData(form, event.submitter);
  const taken = form.querySelector("[data-empties]");
  if (taken && (fields.has("add") || fields.has("adding"))) {
    taken.value = "";
    taken.focus();
    byId(taken.dataset.into).replaceChildren();
  }
  return send(form, fields);
});
on("submit", "form[data-visits]", (form, event) => {
  event.preventDefault();
  const url = `${form.dataset.visits}&${new URLSearchParams(new FormData(form))}`;
  return inTurn(() => visit(url, { toTop: false }));
});
on("submit", "form[role=search]", (form, event) => {
  event.preventDefault();
  return fill(form.elements.search).then(() => form.querySelector(".choices a")?.click());
});
// The second click of a double click may land on the button that has moved into the first one's place.
on("click", "button[data-action]", (button, event) => event.detail < 2 && send(button, button.dataset.fields));
on("click", "g[data-action]", (vertex) => send(vertex, vertex.dataset.fields));
on("change", "select[data-action]", (select) => {
  const fields = [[select.name, select.value]];
  select.selectedIndex = 0;
  return send(select, fields);
});
on("input", "#query", numberLines);
on("scroll", "#query", (editor) => (byId("line-numbers").scrollTop = editor.scrollTop));
on("change", "[data-sends-form]", (field) => field.form.requestSubmit());
on("input", "textarea[data-action]", (editor) => sendAfterTyping(() => act(editor.dataset, [[editor.name, editor.value]])));
on("input", "form[data-saves]", (form) => sendAfterTyping(() => save(form)));
on("focusout", "textarea[data-action]", sendTyped);
on("input", "input[data-fragment]", fill);
on("toggle", "details[data-fragment][open]", fill);
on("change", "input[type=file]", (input) => upload(input, [...input.files]));
on("dragover", ".drop", (_, event) => event.preventDefault());
on("drop", ".drop", (zone, event) => {
  event.preventDefault();
  return upload(zone.querySelector("input"), [...event.dataTransfer.files]);
});
on("click", "a[href]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  inTurn(() => visit(link.getAttribute("href")));
});
on("click", "[data-download]", download);
on("click", "[data-copies]", copy);
on("click", "[data-opens]", (button) => byId(button.dataset.opens).showModal());
on("click", "dialog .close", (button) => button.closest("dialog").close());
on("click", "#cancel", () => ask(address("job"), { method: "DELETE" }));
on("keydown", "g[data-action]", (vertex, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  return send(vertex, vertex.dataset.fields);
});
on("keydown", "body", (_, event) => steer(event));
addEventListener("popstate", () => inTurn(() => visit(`/${location.search}`, { remember: false })));

shown();
