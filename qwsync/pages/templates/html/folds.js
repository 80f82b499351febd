// Open a folded list when a link leads into it, which not every browser does, and for printing.
(() => {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    const fold = link && document.getElementById(link.hash.slice(1))?.closest("details");
    if (fold) fold.open = true;
  });

  let openedForPrint = [];
  window.addEventListener("beforeprint", () => {
    openedForPrint = [...document.querySelectorAll("details:not([open], .screen-only)")];
    for (const fold of openedForPrint) fold.open = true;
  });
  window.addEventListener("afterprint", () => {
    for (const fold of openedForPrint) fold.open = false;
  });
})();
