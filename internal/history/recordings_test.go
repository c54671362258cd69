package history

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestRepliesGetRoomBeforeTexts(t *testing.T) {
	sized := func(key string, value, text int) Recording {
		return Recording{Key: key, Value: make([]byte, value), Text: make([]byte, text)}
	}
	all := []Recording{sized("a", 9, 5), sized("b", 99, 5), sized("c", 9, 5)}
	for room, want := range map[int]string{9: "", 10: "a0 ", 20: "a0 c0 ", 29: "a5 c0 ", 135: "a5 b5 c5 "} {
		got := ""
		for _, r := range within(room, all) {
			got += fmt.Sprint(r.Key, len(r.Text), " ")
		}
		if got != want {
			t.Errorf("in %d bytes: got %q, want %q", room, got, want)
		}
	}
}

func TestOldRecordingsBeyondTheirRoomGoUnlessTheyAreReplayed(t *testing.T) {
	dir, p := t.TempDir(), &pruning{kept: map[string]bool{}}
	if err := os.Mkdir(filepath.Join(dir, recordingsFile.folder), 0o700); err != nil {
		t.Fatal(err)
	}
	for i := range 4 {
		run := Head{File: filepath.Join(dir, fmt.Sprint(i, ".json"))}
		p.runs, p.kept[run.File] = append(p.runs, run), true
		if err := os.WriteFile(recordingsFile.path(run.File), make([]byte, 10), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := p.surplus(recordingsFile, 20, map[string]bool{p.runs[0].File: true})
	if len(got) != 1 || !got[recordingsFile.name("1.json")] {
		t.Errorf("got %v", got)
	}
}

func TestARecordingIsCopiedAfterFifteenRuns(t *testing.T) {
	dir, stamp := t.TempDir(), Stamp{Recordings: []Recording{{Key: "a", Value: []byte("1")}}}
	var runs []Head
	var holders []int
	for i := range 23 {
		s, file := &Snapshot{runs: runs}, filepath.Join(dir, fmt.Sprint(i, ".json"))
		if i > 0 {
			s.newestFile = runs[i-1].File
		}
		if _, err := s.writeRecordings(file, stamp); err != nil {
			t.Fatal(err)
		}
		if runs = append(runs, Head{File: file}); len(readRecordings(file).Own) > 0 {
			holders = append(holders, i)
		}
	}
	if fmt.Sprint(holders) != "[0 16]" {
		t.Errorf("the recording is stored in the runs %v", holders)
	}
}
