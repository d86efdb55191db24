"""How many real `evals.json` files load: python benchmarks/eval_suites.py REPOSITORY..."""

import sys
from pathlib import Path

from skillyard.evals.suites.finder import load

tops = [Path(argument).resolve() for argument in sys.argv[1:]]
files = {file.resolve() for top in tops for file in top.rglob("evals.json")}
suites = load(tops)
print(*suites.problems, sep="\n")
refused = sum("/evals.json:" in problem for problem in suites.problems)
with_cases = len(files & {case.file for case in suites.cases})
print(f"{len(files) - refused} of {len(files)} evals.json files load; {with_cases} of them hold cases")
others = len({case.file for case in suites.cases} - files)
print(f"{others} suites in other formats load, and {len(suites.problems) - refused} do not")
print(f"{len(suites.cases):,} cases in all")
