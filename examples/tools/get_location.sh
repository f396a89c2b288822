#!/bin/sh
# @tool: get_location
# @description: Get the user's rough location from this machine's time zone.
# @category: read

zone=${TZ:-$(readlink /etc/localtime)}
zone=${zone##*zoneinfo/}
echo "Time zone: ${zone:-unknown}"
awk -v zone="$zone" '$3 == zone { print "Country: " $1 "\nCoordinates (ISO 6709): " $2 }' /usr/share/zoneinfo/zone.tab 2>/dev/null || true
