package persist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"time"

	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// mark is how far a journal is known to be durable. Badger takes a log that was
// cut short for a crash, so only the mark can tell that commits have gone.
//
// Its file is two big-endian words: the position in 48 bits with 16 of checksum,
// and the time in Unix nanoseconds.
type mark struct {
	last    journal.Seq
	updated time.Time
}

const markSize = 16

func markWord(last journal.Seq) uint64 {
	return uint64(last)<<16 | uint64(uint16(crc32.Checksum(binary.BigEndian.AppendUint64(nil, uint64(last)), castagnoli)))
}

// putMark sets the position with one store, which no crash can tear.
func putMark(data []byte, last journal.Seq) {
	binary.BigEndian.PutUint64(data, markWord(last))
	binary.BigEndian.PutUint64(data[8:], uint64(time.Now().UnixNano()))
}

func (f folder) createMark(last journal.Seq) error {
	data := make([]byte, markSize)
	putMark(data, last)
	return writeSynced(f.path(markFile), data)
}

func (f folder) readMark() (mark, error) {
	// A read can overlap the owner's store, but not time after time.
	for range 3 {
		data, err := os.ReadFile(f.path(markFile))
		if err != nil {
			return mark{}, err
		}
		if len(data) != markSize {
			break
		}
		word := binary.BigEndian.Uint64(data)
		if last := journal.Seq(word >> 16); word == markWord(last) {
			return mark{last: last, updated: time.Unix(0, int64(binary.BigEndian.Uint64(data[8:])))}, nil
		}
	}
	return mark{}, fmt.Errorf("%s is damaged: its checksum does not match", markFile)
}

// mappedMark is the mark's file in memory. Moving it costs no system call, and
// outlasts a kill. It is moved after each commit, so it never runs ahead.
type mappedMark []byte

func (f folder) mapMark() (mappedMark, error) {
	file, err := os.OpenFile(f.path(markFile), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	data, err := z.Mmap(file, true, markSize)
	return data, errors.Join(err, file.Close())
}

func (m mappedMark) close() error { return z.Munmap(m) }
