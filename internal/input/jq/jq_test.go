package jq

import "testing"

func TestDecodeKeepsLongIntegers(t *testing.T) {
	const text = `{"id":18014398509481985,"share":0.30000000000000004}`
	if value, err := Decode([]byte(text)); err != nil || Show(value) != text {
		t.Errorf("got %s, %v", Show(value), err)
	}
}
