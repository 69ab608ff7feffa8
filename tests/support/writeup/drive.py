"""drive.py CHECK ARGUMENT...: uses a report in Chromium as a reader would. Every check also fails on a console error
or a request."""
import json
import re
import subprocess
import sys

from browser import Browser
from samples import HOSTILE


def equal(actual, expected):
    assert actual == expected, f"\nexpected {expected}\n     got {actual}"


def shown_order(page):
    return page.texts(".explorer:first-of-type li .name b")


def same_as_orderings(page, source):
    """Runs the command that the explorer shows, and finds each of its rows in the output."""
    command = page.texts(".explorer .command")[0].split()
    equal(command[-1].split(","), shown_order(page))
    printed = subprocess.run([*command, source], check=True, capture_output=True, text=True).stdout
    ladder = subprocess.run(["perfexp", "export", source, "--table", "ladder", *command[2:]], check=True,
                            capture_output=True, text=True).stdout
    columns = [page.texts(f".explorer li {part}") for part in (".name b", ".value", ".gain b", ".gain small")]
    for step, (name, value, gain, interval) in enumerate(zip(*columns), 1):
        name, value, gain = (re.escape(text) for text in (name, value, gain))
        assert re.search(rf"{name} +{value} +{gain} +\({re.escape(interval)}\)", printed), f"step {step}:\n{printed}"
        assert re.search(rf"^ +{step} +{name} +{value} ", ladder, re.M), f"step {step}:\n{ladder}"
    score = page.texts(".explorer .score")[0].split(": ")[1].rstrip(".")
    assert f"{command[-1]} {score}" in " ".join(printed.split()), f"{score}:\n{printed}"


def explorer(page, path, source):
    page.open(path)
    equal(shown_order(page), ["all-vcpus", "o3", "no-iptables", "reno"])
    same_as_orderings(page, source)
    dot = "document.querySelectorAll('.explorer .dot')[{}].style.left"
    credit_first = page.value(dot.format(0))

    page.click(".explorer .presets button", 2)
    equal(shown_order(page), ["reno", "o3", "no-iptables", "all-vcpus"])
    same_as_orderings(page, source)
    assert page.value(dot.format(3)) != credit_first, "the credit did not move"

    page.press("Tab")  # from the last button to the first change
    page.press("ArrowDown")
    page.press("ArrowDown")
    equal(shown_order(page), ["o3", "no-iptables", "reno", "all-vcpus"])
    assert page.texts(".speech")[0].startswith("reno is now step 3")
    same_as_orderings(page, source)

    page.middle(".explorer .score")
    x, y = page.middle(".explorer li .name", 1)
    page.drag(page.middle(".explorer li .name", 3), (x, y - 10))
    equal(shown_order(page), ["o3", "all-vcpus", "no-iptables", "reno"])
    page.click(".explorer li .grip button", 4)
    equal(shown_order(page), ["o3", "no-iptables", "all-vcpus", "reno"])
    same_as_orderings(page, source)


def many(page, path, source):
    """Past eleven factors the page works out most steps itself, and must agree with perfexp to the digits it shows."""
    page.open(path)
    page.click(".explorer li .value", 0)
    page.press("End")
    order = ",".join(shown_order(page))
    table = subprocess.run(["perfexp", "export", source, "--table", "ladder", "--order", order, "--format", "json"],
                           check=True, capture_output=True).stdout
    for shown, row in zip(page.texts(".explorer li .gain b"), json.loads(table)["rows"][1:], strict=True):
        digits = shown.rstrip("†%")
        assert abs(float(digits) - row["gain_pct"]) <= 0.51 * 10 ** -len(digits.partition(".")[2]), (shown, row)
        equal(shown.endswith("†"), row["gain_pct_tier"] == "predicted")
    assert "only some intervals" in page.texts(".explorer")[0]


def constraints(page, path):
    page.open(path)
    equal(page.texts(".explorer h3"), ["At clients=64", "At clients=256"])
    page.click(".explorer li .value", 2)
    page.press("Home")
    equal(shown_order(page), ["firewall", "tuned", "fast"])
    equal(page.texts(".speech")[0], "The constraints rule out making fast earlier than step 3.")


def flames(page, path):
    page.open(path)
    graph = "svg.flame:has(.kernel0, .kernel1, .kernel2)"
    names = [title.split("\n")[0] for title in page.texts(f"{graph} .frame > title")]
    assert "operator<</script>|=1+1" in names, names
    hook = names.index("nf_hook_slow")

    def width(index):
        return round(page.value(f"document.querySelectorAll('{graph} .frame')[{index}].width.baseVal.value"))

    equal(width(hook), round(width(0) * 2 / 6.5))
    page.click(f"{graph} .frame", hook)
    equal(width(hook), width(0))
    assert any(title.startswith("parse") for title in page.texts(f"{graph} .frame.away > title"))
    page.press("Escape")
    equal(page.texts(f"{graph} .frame.away"), [])
    page.press("ArrowUp")
    page.press("Enter")
    equal(width(names.index("nft_do_chain")), width(0))

    page.click(f"{graph} input")
    page.type("NF")
    equal(len(page.texts(f"{graph} .frame.found")), 2)
    equal(page.texts(f"{graph} output")[0], "Matches cover 30.8% of the graph.")


def copying(page, path, expected):
    page.open(path)
    page.value("addEventListener('copy', event => { window.copied = event.clipboardData.getData('text/plain'); })")
    page.click(".copy button")
    with open(expected, encoding="utf-8") as file:
        equal(page.value("window.copied"), file.read())


def hostile(page, path):
    page.open(path)
    cells = page.value("[...document.querySelectorAll('td')].map(cell => cell.innerText)")
    equal([level for level in HOSTILE if level not in cells], [])
    equal(page.texts("main a:not([href^='#']), main td *:not(br), main .findings li *"), [])


# Names every text of a visible chart that sticks out of it, or lies on another.
MISPLACED = """[...document.querySelectorAll('svg.chart:not(.flame)')].flatMap(chart => {
    const frame = chart.getBoundingClientRect(), texts = [...chart.querySelectorAll('text')];
    if (!frame.width) return [];
    const boxes = texts.map(text => text.getBoundingClientRect());
    const level = i => !texts[i].closest('[transform]');
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                           Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return texts.filter((text, i) => boxes[i].left < frame.left || boxes[i].right > frame.right ||
        boxes[i].top < frame.top || boxes[i].bottom > frame.bottom ||
        boxes.some((box, j) => j < i && level(i) && level(j) && meet(box, boxes[i])))
        .map(text => `${chart.ariaLabel}: ${text.textContent}`);
})"""


def layout(page, *paths):
    for path in paths:
        for width in (1100, 360):
            page.open(path, width)
            equal((path, page.value("document.documentElement.scrollWidth")), (path, width))
            equal((path, width, page.value(MISPLACED)), (path, width, []))


def scriptless(page, path):
    page.open(path, scripts=False)
    text = page.value("document.body.innerText")
    for part in ("rps goes from", "With JavaScript", "The same changes in different orders", "What each change gives"):
        assert part in text, part
    equal(page.texts("button"), [])


def printing(page, path, output):
    page.open(path, dark=True)
    page.save(output, "Page.printToPDF")


with Browser() as browser:
    globals()[sys.argv[1]](browser, *sys.argv[2:])
    equal(browser.problems, [])
    equal(browser.requests, [])
