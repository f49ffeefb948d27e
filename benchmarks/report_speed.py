"""How long the report takes to write, and each of its pages to open in Chromium.

Run it in a project with built corpora: python benchmarks/report_speed.py
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import ELCC, cost
from playwright.sync_api import sync_playwright

LARGEST, REPEATS = 3, 5
# From the start of navigation until the dictionary, if there is one, has been drawn.
OPENED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  while (document.querySelector("#dictionary") && !document.body.dataset.ready) await frame();
  await frame();
  await frame();
  return performance.now() / 1000;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        written = cost([*ELCC, "report", "--out", folder], repeats=3)
        pages = sorted(Path(folder).glob("corpora/*"), key=lambda path: -path.stat().st_size)
        print(
            f"{len(pages)} corpora: {written.seconds:.1f} s, {written.cpu_seconds:.1f} CPU s, "
            f"{written.megabytes:.0f} MB of memory"
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in (*Path(folder).glob("*.html"), *pages[:LARGEST]):
            times = []
            for _ in range(REPEATS):
                with browser.new_context() as context:  # with nothing in its cache
                    page = context.new_page()
                    tools = context.new_cdp_session(page)
                    tools.send("Performance.enable")
                    page.goto(path.as_uri())
                    seconds = page.evaluate(OPENED)
                    used = tools.send("Performance.getMetrics")["metrics"]
                    times.append((seconds, {m["name"]: m["value"] for m in used}["ProcessTime"]))
            size = path.stat().st_size / 1e6
            seconds, cpu = map(statistics.median, zip(*times, strict=True))
            print(f"{path.name}: {size:.1f} MB, {seconds:.2f} s, {cpu:.2f} CPU s of its renderer")


if __name__ == "__main__":
    main()
