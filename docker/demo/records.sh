#!/bin/sh
# Prints made-up records, one KEY<tab>JSON a line: records.sh accounts|payments COUNT
# With 100,000 accounts, one payment in 200 names an account that does not exist, and one in 50 has no amount.
set -eu

awk -v kind="$1" -v count="$2" -v now="$(date +%s)" 'BEGIN {
  srand(now)
  split("Harbour Orchard Summit Riverside Lantern Meadow Granite", first)
  split("Bakery Books Cycles Dental Joinery", second)
  for (n = 0; n < count; n++) {
    if (kind == "accounts") {
      printf "A-%d\t{\"account_id\":\"A-%d\",\"holder\":\"%s %s\",\"branch_code\":\"%03d\"}\n",
        n, n, first[n % 7 + 1], second[n % 5 + 1], n % 20
    } else {
      account = int(rand() * 100000) + (n % 200 == 199 ? 100000 : 0)
      printf "A-%d\t{\"payment_id\":%s%06d,\"account_id\":\"A-%d\",\"amount\":%.2f}\n",
        account, now, n, account, n % 50 == 0 ? 0 : 1 + rand() * 500
    }
  }
}'
