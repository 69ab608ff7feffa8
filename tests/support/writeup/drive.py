"""drive.py CHECK ARGUMENT...: uses a report in $TEST_BROWSER, by default chromium, as a reader would.
Every check also fails on a console error or a request."""
import importlib
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

from samples import HOSTILE


def browser_named(name):
    return getattr(importlib.import_module(name), name.title())()


def equal(actual, expected):
    assert actual == expected, f"\nexpected {expected}\n     got {actual}"


def shown_order(page):
    return page.texts(".explorer:first-of-type li .name b")


def same_as_orderings(page):
    """Runs the command that the explorer shows, and finds each of its rows in the output."""
    command = shlex.split(page.texts(".explorer .command")[0])
    equal(command[-1].split(","), shown_order(page))
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    ladder = subprocess.run(["perfexp", "export", "--table", "ladder", *command[2:]], check=True,
                            capture_output=True, text=True).stdout
    columns = [page.texts(f".explorer li {part}") for part in (".name b", ".value", ".gain b", ".gain small")]
    for step, (name, value, gain, interval) in enumerate(zip(*columns), 1):
        name, value, gain = (re.escape(text) for text in (name, value, gain))
        assert re.search(rf"{name} +{value} +{gain} +\({re.escape(interval)}\)", printed), f"step {step}:\n{printed}"
        assert re.search(rf"^ +{step} +{name} +{value} ", ladder, re.M), f"step {step}:\n{ladder}"
    gain, interval, value = (re.escape(text) for text in page.texts(".explorer .total :is(.gain, .value) > *"))
    assert re.search(rf" {value} .* {gain} +\({interval}\)\n(?! +\d)", ladder), f"the total:\n{ladder}"
    score = page.texts(".explorer .score")[0].split(": ")[1].rstrip(".")
    assert f"{command[-1]} {score}" in " ".join(printed.split()), f"{score}:\n{printed}"


def selected(page):
    assert page.value("document.activeElement.matches('li[aria-current=true]')"), "the focus was dropped"
    return page.texts(".explorer li[aria-current=true] .name b")


def explorer(page, path):
    page.open(path)
    equal(shown_order(page), ["all-vcpus", "o3", "no-iptables", "reno"])
    same_as_orderings(page)
    dot = "document.querySelectorAll('.explorer .dot')[{}].style.left"
    credit_first = page.value(dot.format(0))

    page.click(".explorer .presets button", 2)
    equal(shown_order(page), ["reno", "o3", "no-iptables", "all-vcpus"])
    same_as_orderings(page)
    assert page.value(dot.format(3)) != credit_first, "the credit did not move"

    page.press("Tab")  # from the last button to the first change
    page.press("ArrowDown")
    page.press("ArrowDown")
    equal(shown_order(page), ["o3", "no-iptables", "reno", "all-vcpus"])
    assert page.texts(".speech")[0].startswith("reno is now step 3")
    same_as_orderings(page)

    page.middle(".explorer .score")
    x, y = page.middle(".explorer li .name", 1)
    page.drag(page.middle(".explorer li .name", 3), (x, y - 10))
    equal(shown_order(page), ["o3", "all-vcpus", "no-iptables", "reno"])
    page.click(".explorer li .grip button", 4)
    equal(shown_order(page), ["o3", "no-iptables", "all-vcpus", "reno"])
    page.click(".explorer li .grip button", 2)  # which hides itself, in the first row
    equal(selected(page), ["no-iptables"])
    x, y = page.middle(".explorer li", 3)
    page.drag(page.middle(".explorer li .name", 1), (x, y - 10))
    equal(shown_order(page), ["no-iptables", "all-vcpus", "reno", "o3"])
    equal(selected(page), ["o3"])
    page.press("ArrowUp")
    equal(shown_order(page), ["no-iptables", "all-vcpus", "o3", "reno"])
    same_as_orderings(page)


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
    page.click(f"{graph} button")
    page.click(f"{graph} .frame", names.index("parse"))
    equal(page.texts(f"{graph} output")[0], "Matches cover 30.8% of the graph. All lie outside the zoom.")


def copying(page, path, expected):
    page.open(path)
    page.value("addEventListener('copy', event => { window.copied = event.clipboardData.getData('text/plain'); })")
    x, y = page.middle(".block:has(table) .copy button")
    for _ in range(2):  # near its edge, where the next button would be if this one shrank
        page.click_at(x + 50, y)
    with open(expected, encoding="utf-8") as file:
        equal(page.value("window.copied"), file.read())


def hostile(page, path):
    page.open(path)
    cells = page.value("[...document.querySelectorAll('td')].map(cell => cell.innerText)")
    assert "code" not in page.texts("code")
    equal([level for level in HOSTILE if level not in cells], [])
    equal(page.texts("main a:not([href^='#']), main td *:not(br), main :is(.findings li, .answer) :not(code)"), [])


def layout(page, *paths):
    misplaced = pathlib.Path(__file__).with_name("misplaced.js").read_text(encoding="utf-8")
    for path in paths:
        for width in (1100, 390):
            page.open(path, width)
            equal((path, width, page.value(misplaced)), (path, width, []))


def traced(page, table):
    return page.value(f"""[...document.querySelectorAll('.tracer tbody')[{table}].rows].map(
        row => [...row.cells].map(cell => cell.textContent))""")


def chosen_cell(page):
    equal(page.value("document.activeElement.tagName"), "SELECT")
    assert 0 <= page.value("document.activeElement.getBoundingClientRect().top") < 900, "it is out of sight"
    return page.value("document.activeElement.value")


def tracing(page, path):
    """For sample_run's database."""
    exported = subprocess.run(["perfexp", "export", "--table", "trials", "--format", "json"], check=True, capture_output=True)
    trials = json.loads(exported.stdout)["rows"]

    def same_as_exported():
        on = dict(term.split("=") for term in chosen_cell(page).split(",") if term != "baseline")
        own = [trial for trial in trials if all(trial[factor] == on.get(factor, base) for factor, base in
                                                dict(firewall="off", tuned="off", fast="off", clients="64").items())]
        equal([row[:2] for row in traced(page, 0)], [[str(trial["trial"]), str(trial["round"])] for trial in own])
        for row, trial in zip(traced(page, 0), own):
            assert trial["trial:cause"] in row or abs(float(row[2].replace(",", "")) / trial["metric:rps"] - 1) < 1e-3, row

    page.open(path)
    page.click("tr[data-name='firewall=on,tuned=on'] td")
    equal(chosen_cell(page), "firewall=on,tuned=on")
    same_as_exported()
    equal(traced(page, 1)[:2], [["server", "nftables.wall (not set)", "", "absent", "observed", "2 of 5"],
                                ["server", "sysctl.tuned", "on", "on", "applied", "5 of 5"]])
    equal(traced(page, 1)[-1][1:4], ["server.reported.requests", "", "1,003 to 5,003"])

    dots = "[data-chart='trials'] .wide [data-trials]"
    page.middle(dots)
    x, y, number = page.value(f"""(dots => {{
        const [x, y] = dots.getAttribute('d').split('M')[8].split(/[ h]/), at = new DOMPoint(x, y).matrixTransform(dots.getScreenCTM());
        return [at.x, at.y, dots.dataset.trials.split(' ')[7]];
    }})(document.querySelector({json.dumps(dots)}))""")
    page.click_at(x, y)
    equal(page.texts(".tracer tr[aria-current] td")[0], number)
    same_as_exported()

    page.click("[data-chart='ladder'] .wide [data-cells]")
    equal(chosen_cell(page), "baseline")
    same_as_exported()
    equal(traced(page, 1)[0][1:4], ["nftables.wall", "loaded", "2 rules"])
    page.press("ArrowDown")
    equal(chosen_cell(page), "clients=256")
    same_as_exported()

    page.click("[data-chart='timeline'] .wide .tint")
    equal(chosen_cell(page), "baseline")
    mark = "[data-chart='tradeoff'] .wide g:has(> [data-cells] > .series1)"
    page.click(f"{mark} [data-cells]")
    equal(chosen_cell(page), page.texts(f"{mark} > title")[0])

    page.click("[data-chart='effects'] .wide [data-cells] .solid")
    assert "That number rests on" in page.texts(".tracer .remark")[0]
    page.click(".tracer .remark button", 1)
    equal(page.texts(".tracer caption")[0], "The trials of " + page.texts(".tracer .remark button")[1])


def reading(page, path, answer):
    """The first screen of a phone has the answer, and nothing shows a backtick."""
    page.open(path, 390)
    assert page.texts(".answer")[0].startswith(answer), page.texts(".answer")
    assert page.value("document.querySelector('figure').getBoundingClientRect().top") < 600
    equal([text for text in page.texts("p, li, caption") if "`" in text], [])
    assert page.texts(".findings code"), "no finding has code"


def scriptless(page, path):
    page.open(path, scripts=False)
    text = page.value("document.body.innerText")
    for part in ("rps goes from", "With JavaScript", "The same changes in different orders", "What each change gives"):
        assert part in text, part
    equal(page.texts("button"), [])


def printing(page, path, output):
    page.open(path, dark=True)
    page.save(output, "Page.printToPDF")


with browser_named(os.environ.get("TEST_BROWSER", "chromium")) as browser:
    globals()[sys.argv[1]](browser, *sys.argv[2:])
    equal(browser.problems, [])
    equal(browser.requests, [])
