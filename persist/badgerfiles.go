package persist

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
)

// dataFile is one of Badger's tables or logs.
type dataFile struct {
	name   string
	number uint64
	size   int64
}

// dataFiles are the files that hold a journal, oldest first.
type dataFiles struct{ tables, logs []dataFile }

func (a dataFiles) equal(b dataFiles) bool {
	return slices.Equal(a.tables, b.tables) && slices.Equal(a.logs, b.logs)
}

func (f folder) listFiles() (dataFiles, error) {
	entries, err := os.ReadDir(string(f))
	var files dataFiles
	for _, entry := range entries {
		suffix := filepath.Ext(entry.Name())
		number, err := strconv.ParseUint(strings.TrimSuffix(entry.Name(), suffix), 10, 64)
		if err != nil {
			continue
		}
		file := dataFile{name: entry.Name(), number: number}
		if info, err := entry.Info(); err == nil {
			file.size = info.Size()
		}
		switch suffix {
		case tableSuffix:
			files.tables = append(files.tables, file)
		case logSuffix:
			files.logs = append(files.logs, file)
		}
	}
	byNumber := func(a, b dataFile) int { return cmp.Compare(a.number, b.number) }
	slices.SortFunc(files.tables, byNumber)
	slices.SortFunc(files.logs, byNumber)
	return files, err
}

// readManifest returns the numbers of the tables that Badger counts as its own.
func (f folder) readManifest() (map[uint64]bool, error) {
	file, err := os.Open(f.path(badger.ManifestFilename))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	manifest, _, err := badger.ReplayManifestFile(file, 0, badgerOptions(string(f)))
	if err != nil {
		// Badger's own words advise changing its version, which would not help.
		return nil, fmt.Errorf("%s is damaged", badger.ManifestFilename)
	}
	listed := make(map[uint64]bool, len(manifest.Tables))
	for number := range manifest.Tables {
		listed[number] = true
	}
	return listed, nil
}

// verifyTable has Badger check a table's index and blocks, in this goroutine,
// where its panics can be caught.
func verifyTable(name string, data []byte) error {
	if recovered(func() error {
		opened, err := table.OpenInMemoryTable(data, 0, &table.Options{ChkMode: options.OnBlockRead})
		if err != nil {
			return err
		}
		return opened.VerifyChecksum()
	}) != nil {
		return fmt.Errorf("%s is cut short or does not match its checksums", name)
	}
	return nil
}

func recovered(run func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("badger panicked")
		}
	}()
	return run()
}

// A Badger log is a header, whose first word is zero without encryption, and then
// entries: two bytes of flags, the key's length, the value's and an expiry as
// varints, the key, the value, and a CRC-32C of all that.
const (
	logHeaderSize   = 20
	endsTransaction = 1 << 7
)

// committedPart returns as much of a log as Badger would keep: up to the end of
// the last transaction before the first entry that is not sound.
func committedPart(name string, log []byte) (committed []byte, err error) {
	if len(log) == 0 {
		return nil, nil
	}
	if len(log) < logHeaderSize || binary.BigEndian.Uint64(log) != 0 {
		err = fmt.Errorf("%s has a damaged header", name)
	}
	for entry := log[min(logHeaderSize, len(log)):]; ; {
		rest, ok := skipLogEntry(entry)
		if !ok {
			return committed, err
		}
		if entry[0]&endsTransaction != 0 {
			committed = log[:len(log)-len(rest)]
		}
		entry = rest
	}
}

func skipLogEntry(entry []byte) (rest []byte, ok bool) {
	var n [3]uint64
	rest, ok = readVarints(entry[min(2, len(entry)):], n[:])
	key, value, left := n[0], n[1], uint64(len(rest))
	if !ok || key == 0 || key > left || value > left || key+value+crc32.Size > left {
		return nil, false
	}
	rest = rest[key+value:]
	return rest[crc32.Size:], binary.BigEndian.Uint32(rest) == crc32.Checksum(entry[:len(entry)-len(rest)], castagnoli)
}
