# Cases in $BAD fail every trial, and those in $FLAKY the first. $RUN makes each run's answers its own.
cat > /dev/null
word=good
case " $BAD " in *" $ARGATE_CASE_ID "*) word=wrong ;; esac
case "$ARGATE_TRIAL: $FLAKY " in 1:*" $ARGATE_CASE_ID "*) word=wrong ;; esac
printf '{"response": "A %s answer, take %s.%s", "latency_ms": %s}\n' "$word" "$RUN" "$ARGATE_TRIAL" "$LATENCY"
