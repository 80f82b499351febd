// Filter and sort the findings. They are all in the page as JSON, and only those in view become
// elements. The site's text goes in as text nodes, never as markup.
"use strict";

(() => {
  const ROWS_AT_FIRST = 25;
  const ROWS_PER_STEP = 200;
  const ROWS_IN_PRINT = 500;
  const REFS_AT_FIRST = 6;
  const REFS_PER_STEP = 200;

  const byId = (id) => document.getElementById(id);
  const body = byId("finding-rows");
  if (!body) return;

  const data = JSON.parse(byId("finding-data").textContent);
  const findings = data.rows.map(([severity, rule, message, refs, isNew, pairAnchor]) => ({
    severity, rule, message, refs, isNew, pairAnchor,
    place: refs[0] ?? "",
    searched: [rule, message, refs.join(" ")].join(" ").toLowerCase(),
  }));
  const filters = {
    text: byId("filter-text"),
    severity: byId("filter-severity"),
    rule: byId("filter-rule"),
    onlyNew: byId("filter-new"), // there only with a baseline
  };
  const headings = [...document.querySelectorAll("th[data-sort]")];
  const moreButton = byId("more-findings");
  const collator = new Intl.Collator("en", { numeric: true });
  const figure = (number) => number.toLocaleString("en");
  const isPost = (ref) => /^[0-9]+$/.test(ref);

  let sorted = findings;
  let matching = findings;
  let words = [];

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function place(ref) {
    if (!data.editPrefix || !isPost(ref)) return element("span", { className: "ref" }, ref);
    const href = data.editPrefix + ref;
    return element("a", { className: "ref", href, title: `Edit post ${ref}` }, ref);
  }

  function places(allRefs) {
    // A post that was searched for must not be among those folded away.
    const sought = (ref) => words.includes(ref);
    const refs = [...allRefs.filter(sought), ...allRefs.filter((ref) => !sought(ref))];
    const more = element("button", { type: "button", className: "link" });
    const list = element("span", { className: "refs" }, more);
    let shown = 0;
    function reveal(count) {
      const added = refs.slice(shown, shown + count).map(place);
      for (const one of added) more.before(one, " ");
      shown += added.length;
      more.textContent = `+${figure(refs.length - shown)} more`;
      if (shown === refs.length) more.remove();
      return added;
    }
    more.addEventListener("click", () => reveal(REFS_PER_STEP)[0].focus());
    reveal(REFS_AT_FIRST);
    return list;
  }

  function row({ severity, rule, message, refs, isNew, pairAnchor }) {
    const badge = (kind) => element("span", { className: `badge ${kind}` }, kind);
    const link = (anchor, text) => element("a", { href: `#${anchor}` }, text);
    const cells = [
      isNew ? [badge(severity), " ", badge("new")] : [badge(severity)],
      [link(`rule-${rule}`, rule)],
      pairAnchor ? [message, " ", link(pairAnchor, "Compare")] : [message],
      [places(refs)],
    ];
    return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  }

  function showUpTo(count) {
    body.append(...matching.slice(body.rows.length, count).map(row));
    const shown = body.rows.length;
    const total = `${figure(findings.length)} finding${findings.length === 1 ? "" : "s"}`;
    const found = matching.length < findings.length ? `${figure(matching.length)} of ${total}` : total;
    const cut = shown < matching.length;
    byId("finding-count").textContent = cut ? `${found}; the first ${figure(shown)} shown.` : `${found}.`;
    moreButton.hidden = !cut;
  }

  // A number matches whole, so that 35 does not find post 357.
  function wordTest(word) {
    if (!isPost(word)) return (text) => text.includes(word);
    const whole = new RegExp(`(?<![0-9])${word}(?![0-9])`);
    return (text) => whole.test(text);
  }

  function applyFilters() {
    words = filters.text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const tests = words.map(wordTest);
    const [severity, rule] = [filters.severity.value, filters.rule.value];
    const onlyNew = filters.onlyNew?.checked;
    matching = sorted.filter((finding) =>
      (!severity || finding.severity === severity) &&
      (!rule || finding.rule === rule) &&
      (!onlyNew || finding.isNew) &&
      tests.every((test) => test(finding.searched)));
    body.replaceChildren();
    showUpTo(ROWS_AT_FIRST);
  }

  function sortBy(heading) {
    const field = heading.dataset.sort;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    sorted = [...findings].sort((a, b) => sign * collator.compare(a[field], b[field]));
    applyFilters();
  }

  function showOnly({ rule, severity }) {
    filters.text.value = "";
    filters.rule.value = rule;
    filters.severity.value = severity;
    if (filters.onlyNew) filters.onlyNew.checked = false;
    applyFilters();
  }

  for (const heading of headings) {
    const button = element("button", { type: "button" }, heading.textContent);
    button.addEventListener("click", () => sortBy(heading));
    heading.replaceChildren(button);
  }
  for (const link of document.querySelectorAll("a[data-rule]")) {
    link.addEventListener("click", () => showOnly(link.dataset));
  }
  moreButton.addEventListener("click", () => {
    const firstAdded = body.rows.length;
    showUpTo(firstAdded + ROWS_PER_STEP);
    body.rows[firstAdded].querySelector("a").focus();
  });
  window.addEventListener("beforeprint", () => showUpTo(ROWS_IN_PRINT));
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").hidden = false;
  headings[0].setAttribute("aria-sort", "ascending"); // a report has its errors first
  applyFilters();
})();
