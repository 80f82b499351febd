// A plan's lists. Their entries are already elements, so that the page can be read without a script.

for (const section of document.querySelectorAll("[data-noun]")) {
  const rows = section.querySelector(".entries");
  const entries = [...rows.children];
  rows.replaceChildren();
  rows.classList.add("ready");

  function isFound(entry, search) {
    entry.searched ??= plain(entry.textContent);
    entry.refs ??= [...entry.querySelectorAll(".ref")].map((one) => one.firstChild.textContent);
    return search.matches(entry.searched, entry.refs);
  }

  listing(section.id, {
    select(filters) {
      const [typed, kind] = Object.values(filters);
      const search = parseSearch(typed);
      const items = entries.filter((entry) => (
        (!kind || entry.dataset.kind === kind) && (!typed || isFound(entry, search))));
      return { items, found: partOf(items.length, entries.length, section.dataset.noun) };
    },
    draw: (entry) => entry,
  });
}
