"""Print the percentage of human pairs that obey each tone rule, as a Markdown table."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from stages.paths import CORPUS
from transcouplet.form.checker import check_normalized
from transcouplet.form.rules import VERSE_LENGTHS, split_clauses
from transcouplet.form.tones import TONE_SYSTEMS
from transcouplet.pairs import Couplet, load_pairs

RULES = (
    "ending",
    "three_level",
    "beats",
    "alternation",
    "isolated_level",
    "three_oblique",
    "clause_endings",
)


def is_applicable(rule: str, upper: str) -> bool:
    clauses = split_clauses(upper)
    if rule in ("alternation", "isolated_level"):
        return any(len(clause) in VERSE_LENGTHS for clause in clauses)
    return rule != "clause_endings" or len(clauses) >= 3


def compute_rates(pairs: Sequence[Couplet]) -> dict[str, dict[str, float]]:
    """By rule and tone option, the fraction of the applicable pairs that obey that rule alone."""
    violated_rules = [
        {
            system: {finding.rule for finding in check_normalized(*pair, system).findings}
            for system in TONE_SYSTEMS["either"]
        }
        for pair in pairs
    ]
    rates = {}
    for rule in RULES:
        rows = [
            row
            for row, (upper, _) in zip(violated_rules, pairs, strict=True)
            if is_applicable(rule, upper)
        ]
        rates[rule] = {
            str(option): sum(any(rule not in row[s] for s in systems) for row in rows) / len(rows)
            for option, systems in TONE_SYSTEMS.items()
            if systems and rows
        }
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=CORPUS / "valid.tsv")
    if not (path := parser.parse_args().path).is_file():
        parser.error(f"{path} does not exist; run the filter stage first")
    print("| Rule | `modern` | `classical` | `either` |\n|---|---|---|---|")
    for rule, rates in compute_rates(load_pairs(path)).items():
        print(f"| `{rule}` |", *(f"{rate:.1%} |" for rate in rates.values()))


if __name__ == "__main__":
    main()
