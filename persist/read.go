package persist

import (
	"context"
	"errors"
	"iter"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// request asks an owner for the chunks that hold position From and later ones,
// leaving out those up to number Seen.
type request struct {
	From journal.Seq
	Seen uint64
}

// batch is an owner's answer: some encoded chunks, and the number of the last one
// that there is to ask for.
type batch struct {
	last   uint64
	chunks []byte
}

// fetcher asks a session's owner for a batch. It fails if the owner has gone.
type fetcher func(request) (batch, bool)

func (d *disk) Read(ctx context.Context, id identity.SessionID, from journal.Seq) iter.Seq2[journal.Record, error] {
	return func(yield func(journal.Record, error) bool) {
		records := assembler{next: max(from, 1), emit: func(record journal.Record, _ uint64) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !yield(record, nil) {
				return errEnough
			}
			return nil
		}}
		if err := d.read(id, &records); err != nil && !errors.Is(err, errEnough) {
			yield(journal.Record{}, err)
		}
	}
}

// read takes what it can from the session's owner, and the rest from the files.
func (d *disk) read(id identity.SessionID, records *assembler) error {
	f, ok := d.folder(id)
	if !ok {
		return notFound(id)
	}
	fetch := f.askOwner
	if w := d.writerOf(f); w != nil {
		fetch = w.fetch
	} else if err := f.check(); err != nil {
		return err
	} else if _, err := f.readMetadata(); errors.Is(err, journal.SessionFormatTooNew) {
		return err
	}
	if err := follow(fetch, records); !errors.Is(err, errLost) {
		return err
	}
	records.rewind()
	return (&fileReader{folder: f, space: d.freeSpace, records: records}).read()
}

// follow reads what an owner had committed when it was first asked. It holds
// nothing of the owner's between batches, and fails with errLost if one is not had.
func follow(fetch fetcher, records *assembler) error {
	for goal := uint64(0); ; {
		seen := records.seen
		got, ok := fetch(request{From: records.next, Seen: seen})
		if !ok {
			return errLost
		}
		for c := range chunksIn(got.chunks) {
			if err := records.add(c); err != nil {
				return err
			}
		}
		if goal == 0 {
			goal = got.last
		}
		if records.seen >= goal {
			return nil
		}
		if records.seen == seen {
			return errLost
		}
	}
}
