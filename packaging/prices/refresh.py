"""Renews prices.json from LiteLLM's model_prices_and_context_window.json (MIT), given as a file or a URL.

Old logs still name retired models and tiers, so whatever that list no longer has keeps its price.
"""

import argparse
import datetime
import json
import re
import urllib.request
from pathlib import Path
from typing import Any

PUBLISHED = "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
PROVIDERS = {"anthropic", "openai", "xai", "gemini"}
# Models that Copilot CLI and Gemini CLI offer, and that none of those providers lists.
LISTED_ELSEWHERE = re.compile(r"github_copilot/(mai|kimi)-.*|vertex_ai/gemini-3-pro-preview")
RATES = {
    "input_cost_per_token": "input",
    "output_cost_per_token": "output",
    "cache_read_input_token_cost": "cache_read",
    "cache_creation_input_token_cost": "cache_write",
    "cache_creation_input_token_cost_above_1hr": "cache_write_1h",
}
KEY = re.compile(rf"({'|'.join(RATES)})(?:_above_(\d+)k_tokens)?(?:_(batches|priority|flex|ultrafast))?")
# The same as BANDS in the ledger, which sums requests by these sizes.
BANDS = {"100", "128", "200", "272"}


def price_of(model: dict[str, Any]) -> dict[str, Any]:
    price: dict[str, Any] = {}
    for key, dollars in sorted(model.items()):
        if found := KEY.fullmatch(key):
            rate, band, tier = found.groups()
            rates = price.setdefault("tiers", {}).setdefault(tier.removesuffix("es"), {}) if tier else price
            if band:
                assert band in BANDS, f"{key} needs a new band in the ledger"
                rates = rates.setdefault("above", {}).setdefault(f"{band}000", {})
            rates[RATES[rate]] = round(dollars * 1e6, 6)
    multipliers = {
        name: factor
        for name, factor in model.get("provider_specific_entry", {}).items()
        if isinstance(factor, int | float)
    }
    return price | ({"multipliers": multipliers} if multipliers else {})


def renewed(known: dict[str, Any], listed: dict[str, Any]) -> dict[str, Any]:
    """One model's price, with the tiers and multipliers that it has had."""
    kept = {key: known[key] | listed.get(key, {}) for key in ("tiers", "multipliers") if key in known}
    return listed | kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default=PUBLISHED)
    source = parser.parse_args().source
    with urllib.request.urlopen(source if "://" in source else Path(source).resolve().as_uri()) as file:
        listed = json.load(file)
    target = Path(__file__).with_name("prices.json")
    prices = json.loads(target.read_text())["models"]
    for listed_name, model in listed.items():
        name = re.sub("^(xai|gemini|github_copilot|vertex_ai)/", "", listed_name).lower()
        is_wanted = model.get("litellm_provider") in PROVIDERS or LISTED_ELSEWHERE.fullmatch(listed_name)
        if is_wanted and model.get("mode") in ("chat", "responses") and (price := price_of(model)).get("input"):
            prices[name] = renewed(prices.get(name, {}), price)
    lines = [f"{json.dumps(name)}: {json.dumps(price)}" for name, price in sorted(prices.items())]
    head = f'"date": "{datetime.date.today()}", "source": "LiteLLM (MIT)", "unit": "US dollars per million tokens"'
    target.write_text(f'{{{head}, "models": {{\n' + ",\n".join(lines) + "\n}}\n")


if __name__ == "__main__":
    main()
