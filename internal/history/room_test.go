package history

import "testing"

func TestWholeAnswersMakeRoomForRuns(t *testing.T) {
	for runs, want := range map[int64]int64{0: 5e6, 19e6: 5e6, 21e6: 3e6, 200e6: 2e6} {
		if got := answerRoom(runs); got != want {
			t.Errorf("beside %d bytes of runs, whole answers get %d, want %d", runs, got, want)
		}
	}
}
