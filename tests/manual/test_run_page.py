"""Each way in which a page can be wrong is noticed."""

import os
import tempfile
import unittest
from pathlib import Path

from run_page import page_problems

WRONG = {
    "exit status 1": "```sh\nfalse\ntrue\n```",
    "could not run": "- a list\n\n  ```console\n  $ understudy check --no-such-flag\n  ```",
    "no file that the tests build": "```cpp\nint made_up = 7;\n```",
    "has no --tear": "<!-- needs: a GPU -->\n```sh\nunderstudy check --tear device\n```",
    "leads nowhere": "# Title\n[there](#other)",
}
RIGHT = """# A `title`
[here](#a-title)

<!-- file: note.txt -->
```text
hello
```

```sh
grep -q hello note.txt
```

<!-- needs: a GPU -->
```sh
understudy check --tier device
```
"""


class Pages(unittest.TestCase):
    def problems(self, text):
        page = Path(self.enterContext(tempfile.TemporaryDirectory()), "page.md")
        page.write_text(text)
        return "\n".join(page_problems(page, Path(os.environ["BUILD"])))

    def test_each_fault_of_a_page_is_named(self):
        for problem, text in WRONG.items():
            self.assertIn(problem, self.problems(text))

    def test_a_right_page_has_no_problem(self):
        self.assertEqual(self.problems(RIGHT), "")


if __name__ == "__main__":
    unittest.main()
