package history

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
)

const (
	// mostCarries is how many runs may refer to a recording before one copies it, so that old runs can be pruned.
	mostCarries = DefaultKeep
	// mostRecordingBytes bounds a run's recordings before they are compressed.
	mostRecordingBytes = 100_000_000
)

// A Recording is what one trial needs to be replayed.
type Recording struct {
	Key   string         `json:"key"`
	Value jsontext.Value `json:"value"`
	// Text is only ever shown. It is kept and shared as answers are, and may be nil.
	Text jsontext.Value `json:"text,omitzero"`
}

// storedRecordings are those that are new in one run, and name the earlier runs that hold its
// others. So an unchanged recording is stored once, and is gone once its run is undone.
type storedRecordings struct {
	// Carried gives, by the name of an earlier run's file, places in that run's Own.
	Carried map[string][]int `json:"carried,omitempty"`
	Own     []Recording      `json:"own"`

	isDamaged bool
}

// A heldRecording says where a recording is stored.
type heldRecording struct {
	Recording
	run   string
	place int
}

// Recordings returns those of the newest run, and names the files of any that are damaged. An older
// run's would not do, since the system may have come to treat their replies otherwise.
func (s *Snapshot) Recordings() (all []Recording, damaged []string) {
	for _, held := range s.heldRecordings() {
		all = append(all, held.Recording)
	}
	return all, s.damagedRecordings
}

func (s *Snapshot) heldRecordings() map[string]heldRecording {
	if s.held != nil || s.newestFile == "" {
		return s.held
	}
	s.held = map[string]heldRecording{}
	read := func(runFile string) storedRecordings {
		f := readRecordings(runFile)
		if f.isDamaged {
			s.damagedRecordings = append(s.damagedRecordings, recordingsFile.path(runFile))
		}
		return f
	}
	newest := read(s.newestFile)
	for place, r := range newest.Own {
		s.held[r.Key] = heldRecording{r, filepath.Base(s.newestFile), place}
	}
	for _, run := range s.runs {
		name := filepath.Base(run.File)
		if len(newest.Carried[name]) == 0 {
			continue
		}
		own := read(run.File).Own
		for _, place := range newest.Carried[name] {
			if place >= 0 && place < len(own) {
				s.held[own[place].Key] = heldRecording{own[place], name, place}
			}
		}
	}
	return s.held
}

// within returns what of some recordings fits a size. Texts get only the room that is left.
func within(room int, all []Recording) (kept []Recording) {
	for _, r := range all {
		if size := len(r.Key) + len(r.Value); size <= room {
			kept, room = append(kept, r), room-size
		}
	}
	for i := range kept {
		if room -= len(kept[i].Text); room < 0 {
			kept[i].Text = nil
		}
	}
	return kept
}

// writeRecordings warns of those for which there is no room.
func (s *Snapshot) writeRecordings(runFile string, stamp Stamp) (warnings []string, _ error) {
	if len(stamp.Recordings) == 0 {
		return nil, nil
	}
	kept := within(mostRecordingBytes, stamp.Recordings)
	if left := len(stamp.Recordings) - len(kept); left > 0 {
		warnings = append(warnings, fmt.Sprintf("a run's recordings have %d MB of room, which leaves out %s; "+
			"later runs make those calls again", mostRecordingBytes/1_000_000, figure.Count(left, "trial")))
	}
	isRecent := map[string]bool{}
	for _, run := range s.runs[max(0, len(s.runs)-mostCarries):] {
		isRecent[filepath.Base(run.File)] = filepath.Dir(run.File) == filepath.Dir(runFile)
	}
	file := storedRecordings{Carried: map[string][]int{}}
	for _, r := range kept {
		if stamp.OmitsAnswers {
			r.Text = nil
		}
		if held := s.heldRecordings()[r.Key]; isRecent[held.run] && bytes.Equal(held.Value, r.Value) {
			file.Carried[held.run] = append(file.Carried[held.run], held.place)
		} else {
			file.Own = append(file.Own, r)
		}
	}
	packed, err := file.pack()
	if err != nil {
		return nil, err
	}
	return warnings, files.Write(recordingsFile.path(runFile), packed)
}

func (f storedRecordings) pack() ([]byte, error) {
	return pack(func(w io.Writer) error { return json.MarshalWrite(w, f, anyText, json.Deterministic(true)) })
}

// readRecordings returns nothing of a file with any damage, which its checksum shows.
func readRecordings(runFile string) (f storedRecordings) {
	decode := func(r io.Reader) error { return json.UnmarshalRead(r, &f, anyText) }
	if recordingsFile.exists(runFile) && recordingsFile.read(runFile, decode) != nil {
		return storedRecordings{isDamaged: true}
	}
	return f
}

// sharedRecordings returns a run's recordings as they may leave the machine, or nil if it has none.
func sharedRecordings(run Head) ([]byte, error) {
	f := readRecordings(run.File)
	if len(f.Own)+len(f.Carried) == 0 {
		return nil, nil
	}
	for i := range f.Own {
		if !run.SharesAnswers {
			f.Own[i].Text = nil
		}
	}
	return f.pack()
}

// holdersOf names the files of the runs that hold a run's recordings, its own first.
func holdersOf(run Head) []string {
	holders := []string{run.File}
	for _, name := range slices.Sorted(maps.Keys(readRecordings(run.File).Carried)) {
		holders = append(holders, filepath.Join(filepath.Dir(run.File), name))
	}
	return holders
}
