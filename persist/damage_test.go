package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

const (
	victimRecords = 4
	victimSize    = 24
)

// victim is a stored session whose files can be damaged and put back.
type victim struct {
	*testing.T
	store  persist.Store
	folder string
	files  map[string][]byte
}

func newVictim(t *testing.T, crashed bool) victim {
	dir := shortDir(t)
	v := victim{T: t, store: open(t, dir), folder: filepath.Join(dir, id), files: map[string][]byte{}}
	if crashed {
		owner := start(t, "hold", dir, victimRecords)
		owner.await(victimRecords)
		owner.kill()
		must(t, os.Truncate(filepath.Join(v.folder, "00001.mem"), 500)) // the rest is zeros
	} else {
		must(t, create(t, v.store, id, victimRecords, victimSize).Close())
	}
	entries, err := os.ReadDir(v.folder)
	must(t, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			v.files[entry.Name()], err = os.ReadFile(filepath.Join(v.folder, entry.Name()))
			must(t, err)
		}
	}
	return v
}

// try replaces one file, or deletes it if data is nil. Either the session is then
// whole and can go on, or its damage is named, left alone, and hides no record
// that lies within the file's first intact bytes.
func (v victim) try(how, name string, data []byte, intact int) {
	path := filepath.Join(v.folder, name)
	if must(v, os.Remove(path)); data != nil {
		must(v, os.WriteFile(path, data, 0o600))
	}
	defer func() {
		if v.Failed() {
			v.Logf("%s was %s", name, how)
		}
	}()
	sound, err := readFrom(v, v.store, 1)
	if err == nil {
		carryOn(v, v.store, victimRecords)
		must(v, os.RemoveAll(v.folder))
		must(v, os.Mkdir(v.folder, 0o700))
		for name, data := range v.files {
			must(v, os.WriteFile(filepath.Join(v.folder, name), data, 0o600))
		}
		return
	}
	if name != "session.json" || !errors.Is(err, journal.SessionFormatTooNew) { // a flipped digit
		expectError(v, err, journal.SessionJournalDamaged, fmt.Sprintf("at event %d:", sound+1))
		v.expectSaved(sound, v.files[name], intact)
	}
	_, openErr := v.store.Open(v.Context(), id)
	expectError(v, openErr, nil, err.Error())
	if after, _ := os.ReadFile(path); !bytes.Equal(after, data) {
		v.Fatal("the damaged file was changed")
	}
	must(v, os.WriteFile(path, v.files[name], 0o600))
}

func (v victim) expectSaved(sound journal.Seq, file []byte, intact int) {
	const logTrailer = 40 // what ends a commit in a log
	at := bytes.Index(file, record(sound+1, victimSize).Data)
	if sound < victimRecords && (at < 0 || at+victimSize+logTrailer <= intact) {
		v.Fatalf("record %d is intact but was not read", sound+1)
	}
}

func TestDamageToAnyFileIsNamedOrHarmless(t *testing.T) {
	newVictim(t, false).tryAll()
	// Badger leaves goroutines behind when it refuses a log, which would hide any leak of ours.
	start(t, "damage a crashed session", shortDir(t), 0).succeed()
}

func (v victim) tryAll() {
	for name, data := range v.files {
		v.try("deleted", name, nil, 0)
		v.try("zeroed", name, make([]byte, len(data)), 0)
		step := 1
		if !slices.Contains([]string{"000001.sst", "00001.mem", "MANIFEST", "session.json", "rigdeck.mark"}, name) {
			step = len(data)/2 + 1 // it holds nothing of the journal
		}
		for at := 0; at < len(data); at += step {
			flipped := bytes.Clone(data)
			flipped[at] ^= 1 << (at % 8)
			v.try(fmt.Sprint("flipped at ", at), name, flipped, at)
			if at%5 == 0 || step > 1 {
				v.try(fmt.Sprint("cut at ", at), name, data[:at], at)
			}
		}
	}
}

func TestALostTableIsNamedAndEarlierOnesAreRead(t *testing.T) {
	dir := shortDir(t)
	store := open(t, dir)
	must(t, create(t, store, id, 1, 10).Close())
	carryOn(t, store, 1)
	carryOn(t, store, 2)
	must(t, os.Remove(filepath.Join(dir, id, "000002.sst")))
	_, err := readFrom(t, store, 1)
	expectError(t, err, journal.SessionJournalDamaged, "at event 2:", "000002.sst is missing")
}

func TestABrokenSessionHidesNoOtherAndCanBeRemoved(t *testing.T) {
	for _, lost := range [][]string{{"session.json"}, {"rigdeck.mark"}, {"session.json", "rigdeck.mark"}} {
		dir := shortDir(t)
		store := open(t, dir)
		must(t, create(t, store, "sound", 1, 10).Close())
		must(t, create(t, store, id, 1, 10).Close())
		for _, name := range lost {
			must(t, os.Remove(filepath.Join(dir, id, name)))
		}
		infos := list(t, store)
		if len(infos) != 2 {
			t.Fatalf("without %s, listed %+v", lost, infos)
		}
		for _, info := range infos {
			if (info.Problem != "") != (info.ID == id) || info.Updated.IsZero() {
				t.Errorf("without %s, listed %+v", lost, infos)
			}
		}
		must(t, store.Remove(t.Context(), id))
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("left %v", left)
		}
	}
}

func TestACrashWhileALogBecomesATableIsNoDamage(t *testing.T) {
	closed := newVictim(t, false).files
	table := closed["000001.sst"]
	for moment, files := range map[string]map[string][]byte{
		"table empty":        {"000001.sst": {}},
		"table half written": {"000001.sst": append(table[:100:100], make([]byte, len(table)-100)...)},
		"table not listed":   {"000001.sst": table},
		"log not deleted":    {"000001.sst": table, "MANIFEST": closed["MANIFEST"]},
		"log emptied":        {"000001.sst": table, "MANIFEST": closed["MANIFEST"], "00001.mem": {}},
		"next log empty":     {"00002.mem": {}},
		"next log blank":     {"00002.mem": make([]byte, 1000)},
	} {
		t.Run(moment, func(t *testing.T) {
			v := newVictim(t, true)
			for name, data := range files {
				must(t, os.WriteFile(filepath.Join(v.folder, name), data, 0o600))
			}
			expectRecords(t, v.store, victimRecords)
			carryOn(t, v.store, victimRecords)
		})
	}
}
