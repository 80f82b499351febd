"""The HTML report beside the released one, with 10,000 findings and 2,000 subjects.

Target: no slower to open or to filter. Each time runs until the next frame has been drawn.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

from benchmarks.measure import check_out_release
from tests.support.browser import chromium, visit
from tests.support.needs import PROJECT

# Run in a checkout of either version, with the helpers of that version's own tests.
WRITE_PAGE = """
import sys
from pathlib import Path
from qwsync.core.bench import Subject
from tests.support.benches import audit, bench, post
from tests.support.html_reports import crowded_report, saved_page

path, findings, terms = Path(sys.argv[1]), int(sys.argv[2]), range(1, int(sys.argv[3]) + 1)
tree = [Subject(term, f"topic-{term}", f"Topic {term}", term // 10) for term in terms]
stock = audit(bench([post(term, subject_ids=(term,)) for term in terms], tree))
of_subjects = ("subjects", "languages", "pools", "metrics")
parts = {name: value for name, value in stock if name in of_subjects}
saved_page(crowded_report(findings).model_copy(update=parts), path.parent, path.name)
"""
TIMED = """async ([selector, text]) => {
  const control = selector && document.querySelector(selector);
  const started = control ? performance.now() : 0;  // 0 is the start of navigation
  if (text) {
    control.value = text;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (control) {
    control.click();
  }
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - started;
}"""
SEARCH = "#findings [type=search]"
STEPS = {
    "open": (None, None),
    "filter": (SEARCH, "rivers north"),
    "filter again": (SEARCH, "matching batch"),
    "sort": ("#findings th:nth-child(3) button", None),
    "find a post": (SEARCH, "100007"),
}
ONLY_NOW = {"find a subject": ("#subjects [type=search]", "topic 17")}


def time_steps(browser, path, steps):
    """Wall and CPU milliseconds for each step. Opening includes the start of the process."""
    times, cpu_so_far = {}, 0
    with visit(browser, path) as seen:
        devtools = seen.page.context.new_cdp_session(seen.page)
        devtools.send("Performance.enable")
        for name, step in steps.items():
            wall = seen.page.evaluate(TIMED, list(step))
            seen.page.wait_for_timeout(500)  # what a step leaves to do is not the next one's time
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            cpu = 1000 * next(one["value"] for one in metrics if one["name"] == "ProcessTime")
            times[name], cpu_so_far = (wall, cpu - cpu_so_far), cpu
        assert seen.page.locator("#findings tbody tr").count() == 1
        assert not seen.incidents, seen.incidents
    return times


def write_pages(folder, findings, subjects):
    check_out_release(folder)
    pages = {}
    for version, checkout in (("released", folder), ("now", PROJECT)):
        pages[version] = folder / f"{version}.html"
        arguments = map(str, (pages[version], findings, subjects))
        subprocess.run([sys.executable, "-c", WRITE_PAGE, *arguments], cwd=checkout, check=True)
    return pages


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=10_000)
    parser.add_argument("--subjects", type=int, default=2_000)
    parser.add_argument("--rounds", type=int, default=7)
    size = parser.parse_args()
    steps = {"released": STEPS, "now": STEPS | ONLY_NOW}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        pages = write_pages(Path(folder), size.findings, size.subjects)
        runs = {version: [] for version in pages}
        for _ in range(size.rounds):
            for version, path in pages.items():
                runs[version].append(time_steps(browser, path, steps[version]))
        for version, path in pages.items():
            print(f"{version}: {path.stat().st_size / 1e6:.2f} MB")
            for name in steps[version]:
                # CPU time comes in steps of 10 ms, which only a mean sees through.
                walls, cpus = zip(*(run[name] for run in runs[version]), strict=True)
                print(f"  {name:<15}{median(walls):6.0f} ms wall {mean(cpus):6.0f} ms CPU")


if __name__ == "__main__":
    main()
