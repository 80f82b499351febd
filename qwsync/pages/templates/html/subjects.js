// The subjects, in one language at a time: a tree, or with a filter a list that gives each one's path.

if (data.subjects.length) {
  const subjects = data.subjects.map(([id, name, slug, parentId, disabled]) => (
    { id, name, slug, parentId, disabled, children: [] }));
  const byId = new Map(subjects.map((subject) => [subject.id, subject]));
  const tops = [];
  for (const subject of subjects) {
    subject.parent = byId.get(subject.parentId);
    (subject.parent?.children ?? tops).push(subject);
    subject.isOpen = subjects.length <= 100;
  }

  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const NOTHING = data.needs.map(() => 0);
  const lacks = (stock) => data.needs.map(([, size], at) => Math.max(size - stock[at], 0));
  const inWords = (numbers) => data.needs
    .flatMap(([kind], at) => (numbers[at] ? [`${figure(numbers[at])} ${kind}`] : [])).join(", ");
  const ancestors = (subject) => (subject.parent ? [...ancestors(subject.parent), subject.parent] : []);
  let [language, isTree] = [null, true];

  function useLanguage(chosen) {
    language = chosen;
    const [source, questions, termIds] = language.translation ?? [];
    const translated = new Set(termIds);
    const note = document.getElementById("translation");
    note.hidden = !source;
    if (source) {
      note.replaceChildren(
        `Translating about ${counted(questions, "question")} from ${source} `
          + `makes ${counted(translated.size, "subject")} playable in ${language.lang}. `,
        element("code", {}, "qwsync languages"), " gives the command for a translator's sheet.");
    }
    for (const subject of subjects) {
      [subject.has, subject.rolledUp] = language.stock[subject.id] ?? [NOTHING, NOTHING];
      subject.lacking = subject.disabled ? Infinity : sum(lacks(subject.has));
      subject.lackingRolledUp = subject.disabled ? Infinity : sum(lacks(subject.rolledUp));
      subject.translatedFrom = translated.has(subject.id) ? source : "";
      subject.gained = sum(subject.rolledUp) - sum(subject.has);
    }
  }

  const SHOWN = {
    playable: (subject) => subject.lacking === 0,
    short: (subject) => subject.lacking > 0 && !subject.disabled && sum(subject.has) > 0,
    "roll-up": (subject) => subject.lacking > 0 && subject.lackingRolledUp === 0,
    translation: (subject) => Boolean(subject.translatedFrom),
    empty: (subject) => sum(subject.has) === 0,
  };
  // Subjects come in name order, and keep it where they tie.
  const ORDERS = {
    name: (a, b) => collator.compare(a.name, b.name),
    needs: (a, b) => a.lacking - b.lacking || sum(b.rolledUp) - sum(a.rolledUp),
    "roll-up": (a, b) => SHOWN["roll-up"](b) - SHOWN["roll-up"](a) || b.gained - a.gained,
    translation: (a, b) => SHOWN.translation(b) - SHOWN.translation(a) || a.lacking - b.lacking,
    ...Object.fromEntries(data.needs.map(([kind], at) => [kind, (a, b) => a.has[at] - b.has[at]])),
  };

  function openBranches(siblings, order) {
    return [...siblings].sort(order).flatMap((subject) => (
      subject.isOpen || isPrinting ? [subject, ...openBranches(subject.children, order)] : [subject]));
  }

  // Those that match by their own name come before those that lie under a match.
  function matches(typed, candidates) {
    const hasWords = wordsTest(typed);
    const own = (subject) => (subject.searched ??= plain(`${subject.name} ${subject.slug}`));
    const byPath = (subject) => !hasWords(own(subject)) && hasWords([...ancestors(subject), subject].map(own).join(" "));
    return [...candidates.filter((subject) => hasWords(own(subject))), ...candidates.filter(byPath)];
  }

  function nameCell(subject) {
    const path = ancestors(subject);
    const name = element("bdi", { title: subject.slug }, subject.name);
    if (!isTree) {
      const under = path.length ? [element("small", {}, `in ${path.map((one) => one.name).join(" › ")}`)] : [];
      return element("th", { scope: "row" }, name, " ", ...under);
    }
    const cell = element("th", { scope: "row", className: "branch" }, name);
    cell.style.setProperty("--depth", Math.min(path.length, 6));
    if (subject.children.length) {
      const toggle = button("toggle", name, () => {
        subject.isOpen = !subject.isOpen;
        table.redraw(subject.isOpen ? openBranches(subject.children, () => 0).length : 0);
        document.getElementById(toggle.id).focus();
      });
      Object.assign(toggle, { id: `subject-${subject.id}`, ariaExpanded: String(subject.isOpen || isPrinting) });
      toggle.append(" ", element("small", { title: "Subjects directly under it" }, figure(subject.children.length)));
      cell.append(toggle);
    }
    return cell;
  }

  function stockCell(subject, at) {
    const [size, has] = [data.needs[at][1], subject.has[at]];
    const meter = element("i", { className: has >= size ? "meter good" : "meter main" });
    for (const [name, value] of [["--has", has], ["--could", subject.rolledUp[at]]]) {
      meter.style.setProperty(name, `${size ? 100 * Math.min(value / size, 1) : 100}%`);
    }
    const cell = element("td", { className: "stock" }, element("div", { className: "gauge" }, element("span", {}, figure(has)), meter));
    cell.dataset.label = data.needs[at][0];
    return cell;
  }

  function needsCell(subject) {
    if (subject.disabled) return element("td", { className: "needs muted" }, "Disabled");
    if (!subject.lacking) return element("td", { className: "needs good" }, "✓ Playable");
    return element("td", { className: sum(subject.has) ? "needs" : "needs muted" }, inWords(lacks(subject.has)));
  }

  function gainCell(label, text, makesPlayable) {
    const cell = element("td", { className: "gain" }, text);
    if (makesPlayable) cell.append(" ", element("span", { className: "badge good" }, "would be playable"));
    cell.dataset.label = label;
    return cell;
  }

  const table = listing("subjects", {
    select({ subject: typed, lang, show }, { by, sign }) {
      const chosen = data.languages.find((one) => one.lang === lang) ?? data.languages[0];
      if (chosen !== language) useLanguage(chosen);
      const order = (a, b) => sign * ORDERS[by](a, b);
      const all = `${counted(subjects.length, "subject")} in ${language.lang}`;
      isTree = !typed.trim() && !show;
      if (isTree) {
        const items = openBranches(tops, order);
        const folded = subjects.length - items.length;
        return { items, found: folded ? `${all}, ${figure(folded)} of them in closed branches` : all };
      }
      const items = matches(typed, subjects.filter(SHOWN[show] ?? Boolean).sort(order));
      return { items, found: `${figure(items.length)} of ${all}` };
    },

    draw(subject) {
      const rolledUp = subject.gained ? `+${counted(subject.gained, "question")}` : "";
      const translated = subject.translatedFrom && `${figure(subject.lacking)} from ${subject.translatedFrom}`;
      return element("tr", {},
        nameCell(subject),
        ...data.needs.map((_, at) => stockCell(subject, at)),
        needsCell(subject),
        gainCell("Roll-up", rolledUp, SHOWN["roll-up"](subject)),
        gainCell("Translating", translated, Boolean(translated)));
    },
  });
}
