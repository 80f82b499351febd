// The table of findings. They are all in the page as JSON, and only those shown become elements.

if (data.findings.length) {
  const findings = data.findings.map(([severity, rule, message, refs, isNew, pairAnchor]) => ({
    severity, rule, message, refs, isNew, pairAnchor,
    place: refs[0] ?? "",
    searched: plain(`${severity}s ${rule} ${message} ${refs.join(" ")}`),
  }));
  const sorted = new Map([["1severity", findings]]); // a report has its errors first
  let [matching, search] = [findings, null];

  const copyAll = copyButtons(() => postsAmong(matching.flatMap((finding) => finding.refs)), "Copy their posts");
  document.querySelector("#findings .tally").append(copyAll);

  listing("findings", {
    select({ q, severity, rule, new: onlyNew }, { by, sign }) {
      if (!sorted.has(sign + by)) {
        sorted.set(sign + by, [...findings].sort((a, b) => sign * collator.compare(a[by], b[by])));
      }
      search = parseSearch(q);
      matching = sorted.get(sign + by).filter((finding) =>
        (!severity || finding.severity === severity) &&
        (!rule || finding.rule === rule) &&
        (!onlyNew || finding.isNew) &&
        search.matches(finding.searched, finding.refs));
      copyAll.hidden = !matching.some((finding) => finding.refs.some(isPost));
      const found = partOf(matching.length, findings.length, "finding");
      return { items: matching, found, look: [...search.posts].join() };
    },

    draw({ severity, rule, message, refs, isNew, pairAnchor }) {
      const badge = (kind) => element("span", { className: `badge ${kind}` }, kind);
      const link = (anchor, text) => element("a", { href: `#${anchor}` }, text);
      const cells = [
        isNew ? [badge(severity), " ", badge("new")] : [badge(severity)],
        [link(`rule-${rule}`, rule)],
        pairAnchor ? [message, " ", link(pairAnchor, "Compare")] : [message],
        [places(refs, search.posts)],
      ];
      return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
    },
  });
}
