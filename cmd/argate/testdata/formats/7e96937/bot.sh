# Cases in bad.txt fail every trial. Each call is noted in calls.log.
cat > /dev/null
echo "$ARGATE_CASE_ID" >> calls.log
word=good
if grep -qw "$ARGATE_CASE_ID" bad.txt; then word=wrong; fi
more=$(printf 'It goes on. %.0s' $(seq 60))
printf '{"response": "A %s answer. %sThe end.", "latency_ms": 100, "cost_usd": 0.01, "scores": {"tone": 0.9}}\n' \
  "$word" "$more"
