"""What a scripted judge thinks, and questions for it. A mind sees only the request."""

import json
from pathlib import Path


def verdicts(schema, failing=()):
    """A reply of the schema's shape, in which only the named checks fail."""
    return {
        name: {"reason": f"On {name}.", "verdict": "fail" if name in failing else "pass"}
        if "verdict" in part["properties"]
        else verdicts(part, failing)
        for name, part in schema["properties"].items()
    }


def picking(request, text):
    """The blind answer that names the choice with this text, else `none`."""
    labels = [label for label, choice in request.data["choices"].items() if choice == text]
    return {"reason": "I know it.", "answer": labels[0] if labels else "none"}


def agreeable(request):
    """Passes every check, and picks the choice that starts with "right"."""
    if not request.is_blind:
        return verdicts(request.schema)
    choices = request.data["choices"].values()
    return picking(request, next((text for text in choices if text.startswith("right")), None))


def knowing(records):
    """A judge that knows these questions as they should be."""
    by_stem = {record["stem"]: record for record in records}

    def mind(request):
        data = request.data
        truth = by_stem.get(data["stem"])
        if truth is None:
            return verdicts(request.schema, ["clarity_precision"])
        answer = truth["choices"][truth["correct_idx"]]
        if request.is_blind:
            return picking(request, answer)
        strangers = [text for text in data["choices"].values() if text not in truth["choices"]]
        failing = [
            "too_close" if text.endswith(f" {answer}") else "homogeneity" for text in strangers
        ]
        if data.get("explanations", {}).get(data["key"]) not in (None, truth.get("explanation")):
            failing.append("correctness_explanation")
        return verdicts(request.schema, failing)

    return mind


def record(number=0, **changes):
    return {
        "stem": f"Which of these is the answer to riddle {number}?",
        "choices": [f"right{number}", f"near{number}", f"far{number}", f"odd{number}"],
        "correct_idx": 0,
        "explanation": f"Riddle {number} hides it in its first line.",
    } | changes


def write_pack(records, name="pack.jsonl"):
    """`records` may be a number of them."""
    records = map(record, range(records)) if isinstance(records, int) else records
    Path(name).write_text("".join(json.dumps(one) + "\n" for one in records), encoding="utf-8")
    return name
