// What every page does: lists of posts, copying, filters kept in the address, and printing.
// The site's text goes in as text nodes, never as markup.
"use strict";

const ROWS = { atFirst: 20, perStep: 200, inPrint: 500 };
const REFS = { atFirst: 6, perStep: 500, inPrint: 2000 };

const data = JSON.parse(document.getElementById("page-data").textContent);
const collator = new Intl.Collator("en", { numeric: true });
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const partOf = (part, whole, noun) => (part < whole ? `${figure(part)} of ` : "") + counted(whole, noun);
const isPost = (ref) => /^[0-9]+$/.test(ref);
let isPrinting = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (className, text, onclick) => element("button", { type: "button", className, onclick }, text);

// Searching

// Text without case or accents. Some letters have no accent that could be taken off.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "’": "'" };
const plain = (text) => text.normalize("NFKD").toLowerCase()
  .replace(/[\u0300-\u036fßæœøłđıς’]/g, (letter) => PLAIN_LETTERS[letter] ?? "");

// Every word must be there. A number matches whole, so that 35 does not find 357.
function wordsTest(typed) {
  const patterns = plain(typed).split(/[\s"“”]+/).filter(Boolean).map((word) => new RegExp(
    isPost(word) ? `${word}(?![0-9])(?<![0-9]${word})` : word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")));
  return (text) => {
    for (let at = 0; at < patterns.length; at += 1) if (!patterns[at].test(text)) return false;
    return true;
  };
}

// "post 615", "#615" and "id:615,616" ask for posts, any of them. The rest is words.
function parseSearch(typed) {
  const posts = [];
  const words = typed.replace(/(?<!\S)(?:(?:posts?|ids?)[\s:#]*|#)(\d+(?:,\s*\d+)*)(?!\S)/gi, (_, ids) => {
    posts.push(...ids.split(/,\s*/));
    return "";
  });
  const [asked, hasWords] = [new Set(posts), wordsTest(words)];
  return {
    posts: new Set([...posts, ...words.split(/\s+/).filter(isPost)]),
    matches: (text, refs) => (!asked.size || refs.some((ref) => asked.has(ref))) && hasWords(text),
  };
}

// Copying

// navigator.clipboard is missing where the page is served over plain HTTP.
function copy(text, pressed) {
  const field = element("textarea", { className: "offstage", value: text, readOnly: true });
  document.body.append(field);
  field.select();
  const done = document.execCommand("copy");
  field.remove();
  pressed.focus({ preventScroll: true });
  pressed.dataset.label ??= pressed.textContent;
  pressed.textContent = done ? "Copied" : "Not copied";
  setTimeout(() => { pressed.textContent = pressed.dataset.label; }, 1500);
}

const postsAmong = (refs) => [...new Set(refs)].filter(isPost).sort((a, b) => a - b);

function copyButtons(getPosts, label = "Copy") {
  const copies = (text, prefix, title) => Object.assign(
    button("link", text, (event) => copy(prefix + getPosts().join(","), event.currentTarget)),
    { title, ariaLabel: title });
  return element("span", { className: "copy" }, `${label} `,
    copies("IDs", "", `${label} as IDs`), " ", copies("query", "id:", `${label} as a query`));
}

// Lists of posts

const fileOf = (ref) => ref.replace(/:[0-9]+$/, "");

// After a place in the same file, only the row is given.
function place(ref, previous) {
  if (previous && fileOf(ref) !== ref && fileOf(ref) === fileOf(previous)) {
    return element("span", { className: "ref", title: ref }, ref.slice(fileOf(ref).length));
  }
  const state = isPost(ref) && data.states[ref];
  const text = state ? [ref, " ", element("small", {}, state === "absent" ? "no such question" : state)] : [ref];
  if (!data.editPrefix || !isPost(ref) || state === "absent" || state === "trash") {
    return element("span", { className: "ref" }, ...text);
  }
  return element("a", { className: "ref", href: data.editPrefix + ref, title: `Edit post ${ref}` }, ...text);
}

// A post that was searched for comes first, so that it is not among those folded away.
function places(allRefs, sought = new Set()) {
  const refs = [...allRefs.filter((ref) => sought.has(ref)), ...allRefs.filter((ref) => !sought.has(ref))];
  const list = element("div", { className: "refs" });
  const tools = refs.length > 1 && refs.some(isPost) ? [copyButtons(() => allRefs.filter(isPost))] : [];
  let wanted = refs.length > REFS.atFirst + 2 ? REFS.atFirst : refs.length; // two take no more room than the button
  list.draw = () => {
    const shown = refs.slice(0, isPrinting ? Math.max(wanted, REFS.inPrint) : wanted);
    const left = refs.length - shown.length;
    const more = left ? [button("link more-refs", `+${figure(left)} more`, () => {
      wanted += REFS.perStep;
      list.draw();
      list.children[shown.length].focus();
    })] : [];
    list.replaceChildren(...shown.flatMap((ref, at) => [place(ref, shown[at - 1]), " "]), ...more, ...tools);
  };
  list.draw();
  return list;
}

// The address is #SECTION?FILTERS, so that reload, Back and a link that is sent on all keep them.

const address = {};
const listings = new Map(); // by section

function readAddress() {
  const [target, query] = location.hash.slice(1).split(/\?(.*)/);
  Object.assign(address, { target, filters: new URLSearchParams(query) });
  for (const one of listings.values()) one.follow();
}

function writeAddress(how, target) {
  const query = address.filters.toString();
  address.target = target;
  history[how](null, "", `#${target}${query && "?"}${query}`);
}

function goToTarget() {
  const target = document.getElementById(address.target);
  if (!target) return;
  const fold = target.closest("details");
  if (fold) fold.open = true;
  document.querySelector(".targeted")?.classList.remove("targeted");
  target.classList.add("targeted");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const target = link.hash.slice(1);
  if ("filters" in link.dataset) listings.get(target)?.set(new URLSearchParams(link.dataset.filters));
  writeAddress("pushState", target);
  goToTarget();
}

// A list that is filtered, sorted and drawn a part at a time.
// `select(filters, sort)` gives the `items` and what was `found`, in words. `draw(item)` gives an
// element. If `select` also gives a `look`, rows are kept for as long as that stays the same.
function listing(id, { select, draw }) {
  const section = document.getElementById(id);
  const [form, rows, tally, clear, more] = [".filters", ".rows", ".tally p", ".clear", ".show-more"]
    .map((selector) => section.querySelector(selector));
  const controls = [...form.elements];
  const headings = [...section.querySelectorAll("th[data-by]")];
  const sortKey = section.querySelector("[data-sort]")?.dataset.sort;
  const keys = [...controls.map((control) => control.name), sortKey].filter(Boolean);
  const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
  let [selected, wanted, drawnFor] = [null, ROWS.atFirst, null];

  function inWords(control) {
    const label = control.labels[0].querySelector("span").textContent.toLowerCase();
    if (control.type === "checkbox") return label;
    return `${label} “${control.selectedOptions?.[0].text.replace(/ \([\d,]+\)$/, "") ?? control.value}”`;
  }

  function sorting() {
    const [, reversed, by] = (address.filters.get(sortKey) ?? "").match(/^(-?)(.*)/);
    const heading = headings.find((one) => one.dataset.by === by) ?? headings.find((one) => "default" in one.dataset);
    return { heading, by: heading?.dataset.by, sign: reversed ? -1 : 1 };
  }

  function showRows() {
    const { items, found } = selected;
    const count = Math.min(items.length, isPrinting ? Math.max(wanted, ROWS.inPrint) : wanted);
    rows.append(...items.slice(rows.children.length, count).map(draw));
    const active = controls.filter(valueOf).map(inWords);
    const filtered = active.length ? `, filtered by ${active.join(" and ")}` : "";
    const cut = count < items.length ? `; the first ${figure(count)} ${isPrinting ? "printed" : "shown"}` : "";
    tally.textContent = `${found}${filtered}${cut}.`;
    [more.hidden, clear.hidden] = [!cut, !active.length];
  }

  function redraw(added = 0) {
    wanted += added;
    const sort = sorting();
    for (const heading of headings) {
      heading.ariaSort = heading === sort.heading ? (sort.sign > 0 ? "ascending" : "descending") : null;
    }
    const before = selected;
    selected = select(Object.fromEntries(controls.map((control) => [control.name, valueOf(control)])), sort);
    const mayKeep = selected.look !== undefined && selected.look === before?.look;
    let kept = 0;
    while (mayKeep && kept < Math.min(wanted, rows.children.length) && before.items[kept] === selected.items[kept]) kept += 1;
    while (rows.children.length > kept) rows.lastElementChild.remove();
    showRows();
  }

  function follow() {
    const state = JSON.stringify(keys.map((key) => address.filters.get(key)));
    if (state === drawnFor) return;
    for (const control of controls) {
      const value = address.filters.get(control.name) ?? "";
      if (control.type === "checkbox") control.checked = Boolean(value);
      else if (control.value !== value) control.value = value;
      if (control.selectedIndex === -1) control.selectedIndex = 0;
    }
    [wanted, drawnFor] = [ROWS.atFirst, state];
    redraw();
  }

  function put(key, value) {
    if (value) address.filters.set(key, value);
    else address.filters.delete(key);
  }

  function set(filters) {
    for (const key of keys) put(key, filters.get(key));
    follow();
  }

  function change(key, value) {
    put(key, value);
    follow();
    writeAddress("replaceState", id);
  }

  for (const heading of headings) {
    heading.replaceChildren(button("", heading.textContent, () => {
      const now = sorting();
      const reverses = heading === now.heading ? now.sign > 0 : "largestFirst" in heading.dataset;
      change(sortKey, `${reverses ? "-" : ""}${heading.dataset.by}`);
    }));
  }
  form.addEventListener("input", ({ target }) => change(target.name, valueOf(target)));
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", () => {
    set(new URLSearchParams());
    writeAddress("pushState", id);
    controls[0].focus();
  });
  more.addEventListener("click", () => {
    const firstAdded = rows.children.length;
    wanted += ROWS.perStep;
    showRows();
    Object.assign(rows.children[firstAdded], { tabIndex: -1 }).focus();
  });
  listings.set(id, { follow, set, redraw });
  return { redraw };
}

// Paper has no buttons, so it gets what they would have opened.

let openedForPrint = [];

function setPrinting(value) {
  isPrinting = value;
  if (isPrinting) openedForPrint = [...document.querySelectorAll("details:not([open], .screen-only)")];
  for (const fold of openedForPrint) fold.open = isPrinting;
  for (const one of listings.values()) one.redraw();
  for (const list of document.querySelectorAll(".refs")) list.draw();
}

for (const list of document.querySelectorAll(".refs")) {
  const first = [...list.querySelectorAll(".ref")].map((one) => one.firstChild.textContent);
  const rest = list.querySelector(".other-refs")?.textContent.split("\n") ?? [];
  list.replaceWith(places([...first, ...rest]));
}
document.addEventListener("click", (event) => {
  const pressed = event.target.closest(".command button");
  if (pressed) copy(pressed.previousElementSibling.textContent, pressed);
  else followLink(event);
});
window.addEventListener("popstate", readAddress);
window.addEventListener("beforeprint", () => setPrinting(true));
window.addEventListener("afterprint", () => setPrinting(false));
document.addEventListener("DOMContentLoaded", () => {
  readAddress();
  // After a reload or Back, the browser returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goToTarget();
});
