"""Times an exported page in chromium: until it can be played, each click, and a reload.

    python tests/benchmarks/one_file.py [TARGET] [--clicks 60]

One person clicks at random against the game's usual bots. A click lasts until the page has drawn what came of
it, the bots' answers included. Processor time is that of all the browser's processes.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).parents[1] / "web"))
from exported import export, opened, table
from serving import chromium

MOST_SECONDS, MOST_MILLISECONDS, MOST_BYTES = 5, 200, 12_000_000
CLICK = """async (body, share) => {
  const options = body.querySelectorAll("#prompt .option:enabled"), before = performance.now();
  if (!options.length) return null;
  options[Math.floor(share * options.length)].click();
  while (body.ariaBusy === "true") {
    await new Promise((resolve) => new MutationObserver(resolve).observe(body, { attributes: true }));
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - before;
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="wizard-kings/booty-raid")
    parser.add_argument("--clicks", type=int, default=60)
    given, dice, clicks = parser.parse_args(), random.Random(1), []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file = export(given.target, Path(folder, "game.html"), "--seed", 1)
        size, system = file.stat().st_size, browser.new_browser_cdp_session()

        def processor():
            return sum(one["cpuTime"] for one in system.send("SystemInfo.getProcessInfo")["processInfo"])

        def timed(step):
            wall, used = time.perf_counter(), processor()
            step()
            table(page)
            return time.perf_counter() - wall, processor() - used

        with opened(browser, file.as_uri(), go=False) as page:
            ready = timed(lambda: (page.goto(file.as_uri()), page.click("#start")))
            body = table(page).locator("body")
            while len(clicks) < given.clicks:
                # The page takes no second click that follows a first too soon.
                time.sleep(0.6)
                used = processor()
                if (wall := body.evaluate(CLICK, dice.random())) is None:
                    break
                clicks.append((wall, 1000 * (processor() - used)))
            reloaded = timed(page.reload)
    print(f"{given.target}: {size:,} bytes")
    for name, (wall, used) in {"ready": ready, "reloaded": reloaded}.items():
        print(f"{name:9} {wall:.2f} s wall, {used:.2f} s of processor")
    walls, useds = zip(*clicks, strict=True)
    for name, times in {"wall": walls, "of processor": useds}.items():
        spread = (
            f"median {median(times):.0f}, nine in ten {quantiles(times, n=10)[-1]:.0f}, most {max(times):.0f}"
        )
        print(f"{len(times)} clicks {spread} ms {name}")
    if size >= MOST_BYTES or ready[0] > MOST_SECONDS or quantiles(walls, n=10)[-1] > MOST_MILLISECONDS:
        sys.exit(f"The targets are {MOST_BYTES:,} bytes, {MOST_SECONDS} s and {MOST_MILLISECONDS} ms.")


if __name__ == "__main__":
    main()
