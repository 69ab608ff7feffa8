"""What the tests do in any browser. chromium.py and firefox.py give the real mouse and keyboard events."""
import json


class Browser:
    """`problems` gathers console errors and exceptions, and `requests` every address asked for but the page's own."""

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(element => element.textContent)")

    def middle(self, selector, index=0):
        """Scrolls the element into view, and returns where it then is."""
        return self.value(f"""(() => {{
            let element = document.querySelectorAll({json.dumps(selector)})[{index}];
            element.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
            const box = (element.querySelector(':scope > rect') ?? element).getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")

    def click_at(self, x, y):
        self.mouse("move", x, y)
        self.mouse("down", x, y)
        self.mouse("up", x, y)

    def click(self, selector, index=0):
        self.click_at(*self.middle(selector, index))

    def drag(self, start, end):
        self.mouse("move", *start)
        self.mouse("down", *start)
        for step in range(1, 9):
            self.mouse("drag", *(a + (b - a) * step / 8 for a, b in zip(start, end)))
        self.mouse("up", *end)
