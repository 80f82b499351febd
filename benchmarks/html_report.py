"""The HTML report with 10,000 findings beside one with 20. Target: under 5 MB, and no wait.

Each time in the browser runs until the frame after the change has been drawn.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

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
    """Wall and CPU milliseconds for each step. Opening includes the start of the process."""
    times, cpu_so_far = {}, 0
    with visit(browser, path) as seen:
        devtools = seen.page.context.new_cdp_session(seen.page)
        devtools.send("Performance.enable")
        for name, step in STEPS.items():
            wall = seen.page.evaluate(TIMED, list(step))
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            cpu = 1000 * next(one["value"] for one in metrics if one["name"] == "ProcessTime")
            times[name], cpu_so_far = (wall, cpu - cpu_so_far), cpu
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
            print(
                f"{count:,} findings: {path.stat().st_size / 1e6:.2f} MB, made in {cpu:.2f} s CPU"
            )
            for name in STEPS:
                walls, cpus = zip(*(run[name] for run in runs[count]), strict=True)
                print(f"  {name:<12}{median(walls):6.0f} ms wall {median(cpus):6.0f} ms CPU")


if __name__ == "__main__":
    main()
