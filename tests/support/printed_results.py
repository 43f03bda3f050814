"""Reading what `specc run --json` prints."""

from collections import defaultdict


def by_name(document, field="status"):
    found = defaultdict(list)
    for result in document["results"]:
        found[result["framework"]].append(result[field])
    return found


def metrics(result):
    return {metric["name"]: metric["value"] for metric in result["metrics"]}
