package persist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// scanner reads a journal straight from Badger's files, changing none. Opening the
// database instead would need free space and a lock, and would hide damage.
type scanner struct {
	folder  folder
	records *assembler
	// until, unless zero, is the last position to read.
	until journal.Seq
	// fault is the first thing found wrong. Reading goes on until a record is lost,
	// so that all that is sound can be saved.
	fault error
	// unlisted holds the chunks that Badger would drop: those in a table that its
	// manifest does not list, and in no log.
	unlisted map[uint64]bool
}

var errReached = errors.New("the last durable record has been read")

// scan gives records every chunk, and fails unless the journal is whole. Of a
// running session it reads only what is known to be durable.
func (f folder) scan(records *assembler, running bool) error {
	if err := f.check(); err != nil {
		return err
	}
	s := scanner{folder: f, records: records, unlisted: map[uint64]bool{}}
	if _, s.fault = f.readMetadata(); errors.Is(s.fault, journal.SessionFormatTooNew) {
		return s.fault
	}
	marked, err := f.readMark()
	s.note(err)
	if running && s.fault == nil {
		if s.until = marked.last; records.next > s.until {
			return nil
		}
	}
	switch err = s.readFiles(); {
	case errors.Is(err, errReached):
		return nil
	case errors.Is(err, errLost), err == nil && records.next <= marked.last:
		s.note(errLost)
	case err != nil:
		return err
	}
	if s.fault == nil || isAccessError(s.fault) {
		return s.fault
	}
	return journal.Damaged(records.next, s.fault)
}

// isAccessError tells a file that this process may not or cannot open from damage.
func isAccessError(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Op == "open" && !errors.Is(err, fs.ErrNotExist)
}

func (s *scanner) note(fault error) { s.fault = cmp.Or(s.fault, fault) }

func (s *scanner) readFiles() error {
	files, err := s.folder.listFiles()
	if err != nil {
		return err
	}
	listed, err := s.folder.readManifest()
	s.note(err)
	absent := maps.Clone(listed)
	for _, table := range files.tables {
		delete(absent, table.number)
	}
	for _, number := range slices.Sorted(maps.Keys(absent)) {
		s.note(fmt.Errorf("%06d%s is missing", number, tableSuffix))
	}
	for _, table := range files.tables[s.firstWanted(files.tables):] {
		if err := s.readTable(table.name, listed[table.number] || listed == nil); err != nil {
			return err
		}
	}
	for _, log := range files.logs {
		if err := s.readLog(log.name); err != nil {
			return err
		}
	}
	if len(s.unlisted) > 0 {
		s.note(fmt.Errorf("%s does not list every table", badger.ManifestFilename))
	}
	return nil
}

// firstWanted returns the index of the last table that starts before the wanted
// position, so that a late read does not cost the whole journal.
func (s *scanner) firstWanted(tables []dataFile) int {
	if s.records.next == 1 || len(tables) < 2 {
		return 0
	}
	head := make([]byte, chunkSize+1<<10)
	for i := len(tables) - 1; i > 0; i-- {
		file, err := os.Open(s.folder.path(tables[i].name))
		if err != nil {
			continue // readTable reports it
		}
		n, _ := io.ReadFull(file, head)
		_ = file.Close() // only read
		if c, _, ok := firstChunk(head[:n]); ok && c.last < s.records.next {
			return i
		}
	}
	return 0
}

func (s *scanner) readTable(name string, listed bool) error {
	data, err := os.ReadFile(s.folder.path(name))
	if err == nil {
		err = verifyTable(name, data)
	}
	if err != nil && !listed {
		return nil // half written, so its log is still there
	}
	s.note(err)
	for c := range chunksIn(data) {
		if !listed && c.number > s.records.seen {
			s.unlisted[c.number] = true
		}
		if err := s.add(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) readLog(name string) error {
	data, err := os.ReadFile(s.folder.path(name))
	if err == nil {
		data, err = committedPart(name, data)
	}
	s.note(err)
	for c := range chunksIn(data) {
		delete(s.unlisted, c.number)
		if err := s.add(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) add(c chunk) error {
	err := s.records.add(c)
	if err == nil && s.until != 0 && s.records.next > s.until {
		return errReached
	}
	return err
}
