#!/usr/bin/env python3
# @tool: web_search
# @description: Search the web, and get the titles, addresses and excerpts of the first results.
# @param: query string "What to search for"
# @category: execute
"""An example tool. It is not marked `read`, since its arguments leave this machine."""

import json
import os
import sys
from urllib.parse import urlencode
from urllib.request import urlopen

server = os.environ.get("SEARXNG_URL") or sys.exit("Set SEARXNG_URL to a SearXNG server that allows the JSON format.")
query = {"q": json.load(sys.stdin)["query"], "format": "json"}
with urlopen(f"{server.rstrip('/')}/search?{urlencode(query)}", timeout=20) as response:
    for result in json.load(response)["results"][:5]:
        print(result["title"], result["url"], result.get("content", ""), sep="\n", end="\n\n")
