"""Puts the tables of a comparison's matrix.md into the README, between its two marks."""

import re
import sys
from pathlib import Path

README = Path(__file__).parents[1] / "README.md"
MARKED = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)

first, *others = (part for part in Path(sys.argv[1]).read_text().split("\n\n") if part.startswith("|"))
folded = "\n\n".join(["<details><summary>The other eight guarantees</summary>", *others, "</details>"])
README.write_text(MARKED.sub(lambda _: f"\n{first}\n\n{folded}\n\n", README.read_text()))
