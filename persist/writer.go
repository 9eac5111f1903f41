package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// writer is the owner of a session on disk.
type writer struct {
	store  *disk
	folder folder
	owner  ownership
	index  index

	// mutex lets the store close a writer that is in use. Readers never take it.
	mutex    sync.Mutex
	closed   bool
	database *database
	mark     mappedMark
	server   *server
	last     journal.Seq
	chunks   uint64
	buffer   []byte
	standing *journal.Standing // as this writer last noted it
}

// create fills a new folder, and makes it a session once all is durable.
func (w *writer) create(header journal.Header, first journal.Record) error {
	if err := w.folder.draftMetadata(header); err != nil {
		return err
	}
	if err := w.folder.createMark(first.Last); err != nil {
		return err
	}
	if err := w.start(); err != nil {
		return err
	}
	if err := w.Append(first); err != nil {
		return err
	}
	return w.folder.publish()
}

// resume checks every file, so that Badger never sees, and never mends, damage.
func (w *writer) resume(ctx context.Context) error {
	records := assembler{next: 1}
	records.emit = func(record journal.Record, first uint64) error {
		w.index.add(record.Last, first, records.seen)
		return ctx.Err()
	}
	if err := (&fileReader{folder: w.folder, space: w.store.freeSpace, records: &records, locked: true}).read(); err != nil {
		return err
	}
	w.last, w.chunks = records.next-1, records.seen
	if err := w.start(); err != nil {
		return err
	}
	// A crash may have come between the last commit and its mark.
	if marked, err := w.folder.readMark(); err == nil && marked.last < w.last {
		putMark(w.mark, w.last)
	}
	return nil
}

func (w *writer) start() (err error) {
	if w.mark, err = w.folder.mapMark(); err != nil {
		return err
	}
	if w.database, err = openDatabase(w.folder, w.store.freeSpace); err != nil {
		return err
	}
	w.server = serve(w.folder, w.fetch)
	return w.folder.restrict()
}

func (w *writer) Append(record journal.Record) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.closed {
		return errClosed
	}
	if record.Last <= w.last {
		return fmt.Errorf("a record that ends at event %d cannot follow event %d", record.Last, w.last)
	}
	// A crash between the two writes must not hide a session that has work left.
	if record.Standing.Unfinished {
		w.noteStanding(record.Standing)
	}
	first := w.chunks + 1
	for offset := 0; offset == 0 || offset < len(record.Data); offset += chunkSize {
		if err := w.commitChunk(record, offset); err != nil {
			return err
		}
	}
	w.last = record.Last
	putMark(w.mark, w.last)
	w.index.add(w.last, first, w.chunks)
	w.noteStanding(record.Standing)
	return nil
}

func (w *writer) noteStanding(standing journal.Standing) {
	if w.standing == nil || *w.standing != standing {
		w.folder.writeStanding(standing)
		w.standing = new(standing)
	}
}

func (w *writer) commitChunk(record journal.Record, offset int) error {
	rest := record.Data[offset:]
	c := chunk{number: w.chunks + 1, after: w.last, last: record.Last, size: len(record.Data), offset: offset, length: min(len(rest), chunkSize)}
	c.data = rest[:c.length]
	w.buffer = c.appendTo(w.buffer[:0])
	if err := w.database.commit(c.number, w.buffer, len(rest)); err != nil {
		return err
	}
	w.chunks++
	return nil
}

// fetch serves readers, in this process and in others.
func (w *writer) fetch(wanted request) (batch, bool) {
	first, last := w.index.span(wanted.From)
	if first == 0 {
		return batch{}, true
	}
	chunks := w.database.read(max(first, wanted.Seen+1), last)
	return batch{last: last, chunks: chunks}, len(chunks) > 0
}

func (w *writer) Close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	w.store.unregister(w.folder)
	if w.server != nil {
		w.server.close()
	}
	var err error
	if w.mark != nil {
		err = w.mark.close()
	}
	if w.database == nil {
		return errors.Join(err, w.owner.release())
	}
	return errors.Join(err, w.database.close(w.owner.release))
}

// index tells which chunks hold the committed records.
type index struct {
	mutex     sync.Mutex
	records   []indexEntry
	lastChunk uint64
}

type indexEntry struct {
	last       journal.Seq
	firstChunk uint64
}

func (x *index) add(last journal.Seq, firstChunk, lastChunk uint64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.records, x.lastChunk = append(x.records, indexEntry{last, firstChunk}), lastChunk
}

// span returns the chunks that hold position from and all later ones, or zeros.
func (x *index) span(from journal.Seq) (first, last uint64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	at, _ := slices.BinarySearchFunc(x.records, from, func(e indexEntry, seq journal.Seq) int { return cmp.Compare(e.last, seq) })
	if at == len(x.records) {
		return 0, 0
	}
	return x.records[at].firstChunk, x.lastChunk
}
