// A plan's lists. Their entries are already elements, so that the page can be read without a script.

for (const section of document.querySelectorAll("[data-noun]")) {
  const rows = section.querySelector(".entries");
  const entries = [...rows.children];
  rows.replaceChildren();
  rows.classList.add("ready");

  const refsOf = (entry) => (entry.refs ??= [...entry.querySelectorAll(".ref")].map((one) => one.firstChild.textContent));
  const isFound = (entry, search) => search.matches(entry.searched ??= plain(entry.textContent), refsOf(entry));
  let items = entries;
  const copyAll = copyButtons(() => postsAmong(items.flatMap(refsOf)), "Copy their posts");
  section.querySelector(".tally").append(copyAll);

  listing(section.id, {
    select(filters) {
      const [typed, kind] = Object.values(filters);
      const search = parseSearch(typed);
      items = entries.filter((entry) => (
        (!kind || entry.dataset.kind === kind) && (!typed || isFound(entry, search))));
      copyAll.hidden = !items.some((entry) => refsOf(entry).some(isPost));
      return { items, found: partOf(items.length, Number(section.dataset.total), section.dataset.noun) };
    },
    draw: (entry) => entry,
  });
}
