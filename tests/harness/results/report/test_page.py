"""The report's page in headless Chromium. Screenshots go to screenshots/ in the build folder."""

import os
import re
import unittest

from made_up import ALL_HOSTILE, BUILD, DEVICE, MOCK, Reporting, case, leak
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1200,1300",
]


def luminance(colour):
    channels = (int(each) / 255 for each in re.findall(r"\d+", colour)[:3])
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


class Page(Reporting):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = os.environ["CHROMIUM"]
        # As root, Chromium does not start with its sandbox.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(service=Service(os.environ["CHROMEDRIVER"]), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *folders):
        self.report(*folders)
        self.browser.get((self.folder / "report.html").as_uri())

    def open_both_tiers(self):
        self.open(self.save("mock", MOCK), self.save("gpu", DEVICE, "device"))

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return "\n".join(each.text for each in self.all(selector))

    def unfold(self, section):
        self.all(f"{section} summary")[0].click()
        WebDriverWait(self.browser, 60).until(lambda _: self.all(f"{section} details > div"))

    def wait_for_dialog(self, is_open=True):
        WebDriverWait(self.browser, 60).until(lambda _: bool(self.all("dialog[open]")) == is_open)

    def follow(self, link):
        self.all(link)[0].click()
        self.wait_for_dialog()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def test_a_cause_a_case_and_a_search_survive_a_reload(self):
        self.open_both_tiers()
        self.all("#search")[0].send_keys("event.cpp")
        for link, heading in (
            ("#causes a", "An event that makeEvent"),
            ("dialog h3 a", "ur.event.Waits"),
        ):
            self.follow(link)
            self.browser.refresh()
            self.assertIn(heading, self.text("#opened-title"))
        self.press(Keys.ESCAPE)
        WebDriverWait(self.browser, 60).until(lambda _: "case=" not in self.browser.current_url)
        self.browser.refresh()
        self.assertEqual(self.text("#shown"), "2 of 12 results")

    def test_the_keyboard_alone_opens_a_cause_and_comes_back(self):
        self.open_both_tiers()
        self.press(Keys.TAB, Keys.ENTER)
        self.wait_for_dialog()
        self.press(Keys.ESCAPE)
        self.wait_for_dialog(False)
        self.assertIn("An event that makeEvent", self.browser.switch_to.active_element.text)
        self.press("/", "aligns")
        self.assertEqual(self.text("#grid tbody th"), "ur.usm.Aligns")

    def test_nothing_is_wider_than_a_phone(self):
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.open_both_tiers()
        self.follow("#causes a")
        for each in self.all("html, dialog"):
            self.assertLessEqual(int(each.get_property("scrollWidth")), 360)

    def test_it_shows_what_changed_against_the_base(self):
        cases = [leak("ur.A", "pair", change="broke"), case("ur.B", change="fixed")]
        base = {"source": "old.so", "fixed": [{"cause": "bytes@urFill", "title": "An old bug"}]}
        self.open(self.save("mock", cases, base=base))
        self.assertIn("Against the base: 1 broke, 1 fixed", self.text("#verdict"))
        self.assertIn("FIXED An old bug", self.text("#base"))
        self.unfold("#base")
        self.assertEqual(self.text("#base details a"), "ur.A")

    def test_the_verdict_comes_first(self):
        self.open(self.save("mock", MOCK))
        self.assertTrue(self.text("body").startswith("Failed: 1 new cause, in makeEvent"))
        self.assertRegex(self.text("#verdict"), r"2 distinct bugs, 1 of them known.*event.cpp:42")
        self.assertIn("device tier: not run", self.text("#verdict"))

    def test_the_grid_has_a_column_for_each_tier_machine_and_release(self):
        self.open_both_tiers()
        tiers, machines, releases = (row.text for row in self.all("#grid thead tr"))
        self.assertEqual(tiers, "mock tier device tier")
        self.assertEqual(machines, "laptop mi250x-node one-way-peer pair gpu pair")
        self.assertEqual(re.findall(r"\d\.\d", releases), ["6.3"] * 3 + ["5.7", "6.3", "6.3"])
        self.follow("#grid a.flaky")
        self.assertIn("the first try timed out", self.text("dialog"))

    def test_a_failure_shows_its_findings_last_calls_and_replay(self):
        self.open_both_tiers()
        self.assertEqual(len(self.all("#causes article")), 1)
        self.follow("#causes a")
        for part in ("event.cpp:42", "hipEventRecord(event#1)", "--machine pair"):
            self.assertIn(part, self.text("dialog"))

    def test_skips_disagreements_and_machines_are_shown(self):
        self.open_both_tiers()
        self.assertEqual(self.text("#skips summary"), "2 skips: needs a peer link")
        self.assertIn("ur.event.Waits: pass on the device", self.text("#disagreements"))
        figures = {each.text.split()[0]: each for each in self.all("figure")}
        self.assertEqual(len(figures["mi250x-node"].find_elements(By.TAG_NAME, "circle")), 8)
        self.assertEqual(len(figures["one-way-peer"].find_elements(By.TAG_NAME, "polygon")), 1)

    def test_search_and_filters_narrow_the_results(self):
        self.open_both_tiers()
        self.all("#search")[0].send_keys("NEVER destroyed")
        self.assertEqual(self.text("#grid tbody th"), "ur.event.Waits")
        Select(self.all("#machine")[0]).select_by_value("pair")
        self.assertEqual(self.text("#shown"), "1 of 12 results")

    def test_other_peoples_text_stays_text(self):
        self.open(self.save("mock", ALL_HOSTILE))
        self.unfold("#skips")
        self.follow("#causes a")
        self.assertIn("</script><img src=x", self.text("dialog pre"))
        self.assertEqual(self.all("img"), [])
        self.assertIsNone(self.browser.execute_script("return window.owned"))

    def test_of_20000_results_only_a_page_is_built(self):
        cases = [
            case(
                f"ur.many.Case{row}",
                "fail" if row % 9 == 0 else "pass",
                f"m{column}",
                reason=f"r{row}",
            )
            for row in range(1000)
            for column in range(20)
        ]
        self.open(self.save("mock", cases))
        self.assertEqual(self.text("#shown"), "20000 of 20000 results")
        count = "return document.querySelectorAll('*').length"
        self.assertLess(self.browser.execute_script(count), 6000)
        rows = len(self.all("#grid tbody tr"))
        self.all("#grid .more")[0].click()
        self.assertEqual(len(self.all("#grid tbody tr")), 2 * rows)
        self.all("#search")[0].send_keys("case998")
        self.assertEqual(self.text("#grid tbody th"), "ur.many.Case998")

    def test_text_has_contrast_in_light_and_dark(self):
        self.open_both_tiers()
        (BUILD / "screenshots").mkdir(exist_ok=True)
        for scheme in ("light", "dark"):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.browser.save_screenshot(str(BUILD / f"screenshots/report-{scheme}.png"))
            paper = self.all("body")[0].value_of_css_property("background-color")
            self.assertEqual(luminance(paper) > 0.5, scheme == "light")
            for each in self.all("body, #verdict, #grid td a"):
                colours = map(each.value_of_css_property, ("color", "background-color"))
                darker, lighter = sorted(map(luminance, colours))
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5, each.text)


if __name__ == "__main__":
    unittest.main()
