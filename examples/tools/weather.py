#!/usr/bin/env python3
# @tool: weather
# @description: Get the daily forecast for a place from Open-Meteo.
# @param: latitude number "Degrees north"
# @param: longitude number "Degrees east"
# @param: days? integer "1 to 16"
# @category: execute
"""An example tool. It is not marked `read`, since its arguments leave this machine."""

import json
import os
import sys
from urllib.parse import urlencode
from urllib.request import urlopen

arguments = json.load(sys.stdin)
query = {
    "latitude": arguments["latitude"],
    "longitude": arguments["longitude"],
    "forecast_days": arguments.get("days", 3),
    "daily": "temperature_2m_min,temperature_2m_max,precipitation_sum",
    "timezone": "auto",
}
server = os.environ.get("OPEN_METEO_URL", "https://api.open-meteo.com")
with urlopen(f"{server}/v1/forecast?{urlencode(query)}", timeout=20) as response:
    forecast = json.load(response)
print(json.dumps({"units": forecast["daily_units"], "days": forecast["daily"]}, ensure_ascii=False))
