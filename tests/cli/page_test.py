"""The report's page in Chromium, worked with the mouse and the keys, and judged by what it shows."""

import json
import os
import time
import unittest

from browser import Browser
from command import CommandTest
from samples import LAUNCH, LOOP, debug_information, holding, kernel, line_of, module

HOSTILE = "</script><img src=x onerror=alert(1)><!-- \"'&amp; é日本 @facts@"
SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int data[]; };
void main()
{
    int value = data[gl_LocalInvocationIndex];
    data[value] = value ^ 0x12345;
}
"""

# The rows of a column that match and can be seen, from the top, each as its text and a point on it.
SEEN = """(() => {{
  const frame = document.querySelector("#{0} .lines").getBoundingClientRect();
  return [...document.querySelectorAll("#{0} .row{1}")].flatMap((row) => {{
    const {{ top, bottom }} = row.getBoundingClientRect(), text = row.querySelector(".text").textContent.trim();
    return top >= frame.top && bottom <= frame.bottom ? [[text, frame.left + 6, top + 9]] : [];
  }});
}})()"""


class PageTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        problems, self.browser.problems = self.browser.problems, []
        self.assertEqual(problems, [])
        self.assertEqual([url for url in self.browser.requests if "/k.html" not in url], [])

    def show(self, name, text, *options, fragment=""):
        self.succeed("report", self.write(name, text), "-t", "gfx900", *options, "-o", "k.html")
        self.browser.point(0, 0)
        self.browser.open(self.folder / "k.html", fragment)

    def seen(self, column, which=""):
        return [text for text, _, _ in self.browser.evaluate(SEEN.format(column, which))]

    def spot(self, column, piece):
        return next((x, y) for text, x, y in self.browser.evaluate(SEEN.format(column, "")) if piece in text)

    def middle(self, selector):
        box = self.browser.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
        )
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def text(self, selector):
        return self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).textContent")

    def assert_lit(self, **wanted):
        """Soon, as pointing scrolls only after a moment."""
        deadline = time.monotonic() + 30
        while True:
            found = {column: self.seen(column, ".lit") for column in wanted}
            if all(any(piece in text for text in found[column]) for column, piece in wanted.items()):
                return
            self.assertLess(time.monotonic(), deadline, found)
            time.sleep(0.05)

    def test_a_line_lights_its_relatives_in_every_column(self):
        self.show("k.comp", SHADER, "--robust", "-t", "tgllp")
        self.assertEqual(self.seen("code", ".lit"), [])
        self.browser.point(*self.spot("code", "xor"))
        self.assert_lit(source="value ^ 0x12345", ir="= xor")
        self.assertEqual(len(self.seen("source", ".lit")), 1)
        self.browser.click(*self.spot("source", "int value"))
        self.browser.point(*self.spot("code", "xor"))
        self.assert_lit(ir="= load", code="send")
        self.assertNotIn("xor", " ".join(self.seen("code", ".lit")))
        self.browser.click(*self.middle("#toggles :nth-child(2)"))
        self.assert_lit(input="OpLoad")
        self.assertRegex(self.text("#checks"), "2 remain.*line 6 global load.*line 7 global store")
        self.browser.click(*self.middle("#checks p:last-child .link"))
        self.assertEqual(self.seen("source", ".chosen"), ["data[value] = value ^ 0x12345;"])
        self.browser.press("Escape")
        self.assertEqual(self.seen("ir", ".lit"), [])
        self.browser.press("b")
        self.assertIn("part of a bounds check", self.text("#status"))

    def test_the_keys_do_it_all(self):
        self.show("k.ll", LOOP, *LAUNCH, "--skip-pass=unroll", fragment=f"#input={line_of(LOOP, 'ashr')}")
        self.assert_lit(code="v_ashrrev")
        self.browser.press("ArrowDown")
        self.assert_lit(ir="= xor", code="v_xor")
        self.browser.press("ArrowRight", "ArrowRight")
        self.assertRegex(self.seen("code", ".chosen")[0], "^v_xor")
        self.assertIn("in a loop", self.text("#status"))
        self.assertIn("ran 100 times, with 100% of the lanes", self.text("#status"))
        self.browser.press("/", *"cbranch_scc", "Enter", "Escape", "Enter")
        head = self.browser.evaluate("location.hash")
        self.assertRegex(self.text("#code .chosen .cell"), r"^L\d+$")
        self.browser.press("End", "h")
        self.assertEqual(self.browser.evaluate("location.hash"), head)
        self.browser.press("/", *"store", "Enter")
        self.assertIn("ran 1 time, with 13% of the lanes", self.text("#status"))
        self.assertIn("Limited by workgroup size", self.text("#occupancy"))

    def test_kernels_and_functions_take_turns(self):
        function = "define i32 @helper(i32 %x) noinline {\n  %y = xor i32 %x, 99\n  ret i32 %y\n}\n"
        caller = kernel(
            "caller", ["%got = call i32 @helper(i32 %id)", "store i32 %got, ptr addrspace(1) %at"]
        )
        self.show(
            "k.ll", module(function, caller, holding(60, "cramped")), "--max-vgprs", 48, "--kernel", "cramped"
        )
        self.assertRegex(self.text("#spills"), r"\d\d and \d\d reloads")
        self.assertIn("Limited by vector registers", self.text("#occupancy"))
        self.browser.press("s")
        self.assert_lit(code="scratch_store", input="load volatile")
        self.browser.press("[")
        self.assertEqual((self.text("#spills b"), self.text("#functions :checked")), ("None", "caller"))
        self.browser.click(*self.spot("input", "xor"))
        self.assertIn("no machine code in caller", self.text("#status"))
        self.browser.click(*self.middle("#status .link"))
        self.assert_lit(code="v_xor")

    def test_a_large_kernel_scrolls_to_the_relatives_and_stays_small(self):
        body = [f"store volatile i32 {100000 + i}, ptr addrspace(1) %at" for i in range(10000)]
        self.show("k.ll", module(kernel("k", body)))
        self.browser.evaluate(
            "document.querySelector('#input .lines').scrollTop = 18 * 7000; new Promise(requestAnimationFrame)"
        )
        self.browser.point(*self.spot("input", "107005"))
        self.assert_lit(ir="107005", code=hex(107005))
        self.browser.click(*self.middle("canvas"))
        self.assertRegex(self.seen("input", ".lit")[0], r"i32 10(4[89]|5[01])\d\d,")
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 4000)

    def test_names_and_text_stay_text(self):
        escaped = "".join(f"\\{byte:02X}" for byte in HOSTILE.encode() + b"\xff\n")
        name = os.fsdecode(b"<img src=x onerror=alert(2)>\"'\xe9.ll")
        source = self.write(
            "<b onclick=alert(3)>.cl", f"// {HOSTILE}\u202e\n".encode() + b"\xc3( \xed\xa0\x80 \0\n"
        )
        text = module(
            f"; {HOSTILE}\n", kernel(escaped, ["store i32 %id, ptr addrspace(1) %at, !dbg !1"]), holding(1)
        )
        self.show(name, text + debug_information(source))
        self.read("k.html").decode("utf-8", "strict")
        self.browser.click(*self.middle("#toggles :nth-child(2)"))
        self.browser.press("?")
        self.assertEqual(
            self.browser.evaluate("document.querySelectorAll('img, b[onclick], script').length"), 2
        )
        self.assertEqual(self.text("#functions :checked"), f"{HOSTILE}\ufffd\u240a")
        self.assertIn(HOSTILE, self.browser.evaluate("document.title"))
        self.assertEqual(self.text(".chip"), "<img src=x onerror=alert(2)>\"'\ufffd.ll")
        self.assertIn("<img src=x onerror=alert(2)>", self.text("#command"))
        self.assertIn(source, self.text("#source .title"))
        self.assertIn(f"; {HOSTILE}", self.seen("input"))
        self.assertEqual(self.seen("source"), [f"// {HOSTILE}<U+202E>", "\ufffd( \ufffd\ufffd\ufffd \u2400"])

    def test_light_and_dark_and_a_narrow_window(self):
        def brightness():
            return int(
                self.browser.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
            )

        self.addCleanup(self.browser.prefer, "light")
        self.addCleanup(self.browser.resize, 1440, 900)
        self.browser.prefer("dark")
        self.browser.resize(420, 800)
        self.show("k.ll", LOOP, *LAUNCH)
        self.assertLess(brightness(), 40)
        self.browser.press("t")
        self.assertGreater(brightness(), 220)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 420)
        painted = (
            "(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter(Boolean).length)"
        )
        self.assertGreater(self.browser.evaluate(f"{painted}(document.querySelector('canvas'))"), 10000)


if __name__ == "__main__":
    unittest.main()
