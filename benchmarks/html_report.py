"""The HTML report with 10,000 findings beside one with 20. Target: under 5 MB, and no wait.

Each time in the browser runs until the frame after the change has been drawn.
"""

import statistics
import tempfile
import time
from pathlib import Path

from tests.support.browser import chromium, visit
from tests.support.html_reports import crowded_report, saved_page

ROUNDS = 5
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
STEPS = {
    "open": (None, None),
    "sort": ("th[data-sort=message] button", None),
    "filter": ("#filter-text", "rivers north"),
    "find a post": ("#filter-text", "100007"),
}


def time_steps(browser, path):
    with visit(browser, path) as seen:
        times = {name: seen.page.evaluate(TIMED, list(step)) for name, step in STEPS.items()}
        assert seen.page.locator("#finding-rows tr").count() == 1
        assert not seen.incidents, seen.incidents
    return times


def write_page(count, folder):
    report = crowded_report(count)
    started = time.process_time()
    path = saved_page(report, folder, f"{count}.html")
    return path, time.process_time() - started


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        write_page(20, Path(folder))  # compiles the templates
        pages = {count: write_page(count, Path(folder)) for count in (20, 10_000)}
        runs = {count: [] for count in pages}
        for _ in range(ROUNDS):
            for count, (path, _) in pages.items():
                runs[count].append(time_steps(browser, path))
        for count, (path, cpu) in pages.items():
            medians = {name: statistics.median(run[name] for run in runs[count]) for name in STEPS}
            steps = "".join(f"  {name} {median:4.0f} ms" for name, median in medians.items())
            size = path.stat().st_size / 1e6
            print(f"{count:>6,} findings  {size:.2f} MB  render {cpu:.2f} s CPU{steps}")


if __name__ == "__main__":
    main()
