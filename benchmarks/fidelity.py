"""The median statistics of each system's corpora, with the published ones in brackets.

    python benchmarks/fidelity.py

It needs only the records in data/corpora, and prints a Markdown table.
"""

import statistics

from elcc.collection import summary
from elcc.project.project import Project
from elcc.report import fidelity

if __name__ == "__main__":
    print("| System |", *(f"{key} |" for key in fidelity.COMPARED))
    print("|---|" + "--:|" * len(fidelity.COMPARED))
    for system, pairs in sorted(fidelity.by_system(summary.listed(Project())).items()):
        cells = []
        for key in fidelity.COMPARED:
            digits = 2 if "Entropy" in key else 1 if key == "Tokens per Line" else 0
            ours, theirs = (statistics.median(pair[n][key] for pair in pairs) for n in (1, 2))
            cells.append(f"{ours:,.{digits}f} ({theirs:,.{digits}f}) |")
        print(f"| [{system}](../ecs/{system}/README.md) |", *cells)
