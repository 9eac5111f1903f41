package persist

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// chunkSize is the most of a record that goes into one Badger commit.
const chunkSize = 512 << 10

// chunkMagic lets chunks be found in a file whose index is lost.
const chunkMagic = "\xffrig\xfe\x01"

// chunk is one Badger value: a record, or a part of a large one. It is stored as
// chunkMagic, a big-endian CRC-32C of the rest, the numbers below as varints, and
// the data.
type chunk struct {
	// number counts a session's chunks from 1. It is the key and the version.
	number uint64
	// The record holds the events that follow after, up to last.
	after, last journal.Seq
	// The record has size bytes, of which this chunk has length, from offset on.
	size, offset, length int

	data []byte
}

func (c chunk) appendTo(buffer []byte) []byte {
	buffer = append(buffer, chunkMagic+"\x00\x00\x00\x00"...)
	body := len(buffer)
	for _, n := range [...]uint64{c.number, uint64(c.after), uint64(c.last), uint64(c.size), uint64(c.offset), uint64(c.length)} {
		buffer = binary.AppendUvarint(buffer, n)
	}
	buffer = append(buffer, c.data...)
	binary.BigEndian.PutUint32(buffer[body-crc32.Size:], crc32.Checksum(buffer[body:], castagnoli))
	return buffer
}

// readVarints fills numbers from the start of data, and returns what is left.
func readVarints(data []byte, numbers []uint64) (rest []byte, ok bool) {
	for i := range numbers {
		var width int
		if numbers[i], width = binary.Uvarint(data); width <= 0 {
			return nil, false
		}
		data = data[width:]
	}
	return data, true
}

// firstChunk returns the first chunk in data, and what follows it. It fails if
// there is none, or that one is not sound.
func firstChunk(data []byte) (c chunk, rest []byte, ok bool) {
	_, data, _ = bytes.Cut(data, []byte(chunkMagic))
	if len(data) < crc32.Size {
		return chunk{}, nil, false
	}
	var n [6]uint64
	body := data[crc32.Size:]
	if rest, ok = readVarints(body, n[:]); !ok || n[5] > uint64(len(rest)) {
		return chunk{}, nil, false
	}
	c = chunk{number: n[0], after: journal.Seq(n[1]), last: journal.Seq(n[2]), size: int(n[3]), offset: int(n[4]), length: int(n[5])}
	c.data, rest = rest[:c.length:c.length], rest[c.length:]
	return c, rest, binary.BigEndian.Uint32(data) == crc32.Checksum(body[:len(body)-len(rest)], castagnoli)
}

// chunksIn yields the chunks in data, up to the first that is not sound. Badger
// is set to keep values as they are, so data may be one of its files.
func chunksIn(data []byte) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		for c, rest, ok := firstChunk(data); ok && yield(c); {
			c, rest, ok = firstChunk(rest)
		}
	}
}

var (
	errLost = errors.New("a committed record is missing or does not match its checksum")
	// errEnough ends a read whose consumer wants no more.
	errEnough = errors.New("no more records are wanted")
)

// assembler joins chunks into records. A record that a crash left unfinished was
// never committed, and is dropped when the next one begins.
type assembler struct {
	// emit is given each record, and the number of its first chunk.
	emit func(record journal.Record, first uint64) error
	// next is the first position that is still wanted.
	next journal.Seq
	// seen is the number of the latest chunk, or zero before any.
	seen    uint64
	first   uint64
	partial []byte
}

// rewind readies the assembler for chunks that may start further back.
func (a *assembler) rewind() { a.seen, a.partial = 0, nil }

func (a *assembler) add(c chunk) error {
	if c.number <= a.seen { // both a log and its table hold it
		return nil
	}
	follows := c.number == a.seen+1 && c.offset == len(a.partial)
	a.seen = c.number
	switch {
	case c.last < a.next:
		return nil
	case c.after >= a.next || c.offset > 0 && !follows:
		return errLost
	case c.length == c.size:
		a.first, a.partial = c.number, c.data
	case c.offset == 0:
		a.first, a.partial = c.number, append(make([]byte, 0, c.size), c.data...)
	default:
		a.partial = append(a.partial, c.data...)
	}
	if len(a.partial) < c.size {
		return nil
	}
	record := journal.Record{Last: c.last, Data: a.partial}
	a.next, a.partial = c.last+1, nil
	return a.emit(record, a.first)
}
