"""Texts for `screen templates`: a writer's own words, and padding."""

import json
import random
from pathlib import Path

TEMPLATE = "Top marks go to {x} in this round. Keep revising daily and success will surely follow."
OTHER = "Pundits everywhere concur on {x} without reservation. File that nugget away for next time."


def own(seed, count=12):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfghklmnprstvz", k=7)) for _ in range(count))


def rows(padded, honest, start=0, template=TEMPLATE):
    """Each under a prompt of its own."""
    return [
        {
            "prompt": f"Question {n}?",
            "text": template.format(x=own(n, 1)) if n < start + padded else own(n, 8 + n % 15),
            "label": "high" if n < start + padded else "none",
        }
        for n in range(start, start + padded + honest)
    ]


def table(records, name="texts.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in records), encoding="utf-8")
    return Path(name)


def listing(text=TEMPLATE):
    Path("list.txt").write_text(f"# ours\n{text}\n", encoding="utf-8")
    return Path("list.txt")
