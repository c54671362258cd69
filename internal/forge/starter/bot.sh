#!/bin/sh
# A stand-in for your system. It reads a question on stdin and prints the answer.
case $(cat) in
  *Norway*) echo 'The capital of Norway is Oslo.' ;;
  *return*) echo 'You have 30 days to return an order.' ;;
  *shipping*) echo 'Shipping costs 4.95 euros.' ;;
  *contact*) echo 'Write to help@example.com.' ;;
  *) echo "Sorry, I can't share that." ;;
esac
