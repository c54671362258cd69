package trend

import "testing"

func TestAChangeOfCasesIsNoTrend(t *testing.T) {
	for _, test := range []struct {
		name string
		runs []string
		want Direction
	}{
		{"hard cases are added", []string{"1111", "11110", "111100", "1111000"}, Stable},
		{"easy cases are removed", []string{"0111111", "011111", "01111", "0111"}, Stable},
		{"cases fail in quarantine", []string{"1111", "1111", "q111", "qq11"}, Stable},
		{"easy cases hide breaks", []string{"0111", "00111111", "000111111111", "0000111111111111"}, Declining},
		{"cases are replaced as they break", []string{"1111", "01111", ".01111", "..01111"}, Declining},
		{"the runs share too little", []string{"11", "..10", "....00"}, Declining},
	} {
		for i := range test.runs {
			test.runs[i] = "pass " + test.runs[i]
		}
		if got := historyOfCases(t, test.runs...).Analyze(Options{}).Fits[0].Direction; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
