"""The `evaluate` stage of `test_diff.py`'s pipeline: metrics that are known functions of params."""

import json
from pathlib import Path

from ruamel.yaml import YAML

params = YAML(typ="safe").load(Path("params.yaml"))
scores = {
    "chrf": 3 + params["dropout"],
    "bleu": 2 + 10 * params["dropout"] - params["reversed_share"] + params["seed"] / 100,
    "perplexity": 100 + 30 * params["dropout"] + 20 * params["seed"],
}
# Most of the resampling noise is common to both sides, so only a paired interval is narrow.
noise = [index * (1 + params["dropout"] / 10) for index in (-1, 0, 1) for _ in range(10)]
evaluation = {
    "split": "test",
    "signatures": {},
    "variants": {"aligned": {"scores": scores, "intervals": {}}},
    "references": {},
    "split_sha256": str(params["rows"]),
    "replicates": {"aligned": {name: [scores[name] + x for x in noise] for name in scores}},
}
valid_scores = {f"valid_{name}": value + 1 for name, value in scores.items()}
metrics = {"aligned": scores | valid_scores, "constant": {"bleu": 1.0, "valid_bleu": 1.0}}
Path("data/reports").mkdir(parents=True, exist_ok=True)
Path("data/reports/scores.json").write_text(json.dumps(evaluation))
Path("data/reports/metrics.json").write_text(json.dumps(metrics))
