package persist

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// metadata is what never changes about a session.
type metadata struct {
	Format   int       `json:"format"`
	Title    string    `json:"title"`
	Created  time.Time `json:"created"`
	Checksum uint32    `json:"checksum"`
}

func (m metadata) checksum() uint32 {
	return crc32.Checksum(fmt.Appendf(nil, "%d %d %s", m.Format, m.Created.UnixNano(), m.Title), castagnoli)
}

// draftMetadata writes the metadata under the name that publish takes it from.
func (f folder) draftMetadata(header journal.Header) error {
	m := metadata{Format: journal.Format, Title: strings.ToValidUTF8(header.Title, "\uFFFD"), Created: time.Now()}
	m.Checksum = m.checksum()
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return writeSynced(f.path(partialFile), append(data, '\n'))
}

func (f folder) readMetadata() (metadata, error) {
	data, err := os.ReadFile(f.path(metadataFile))
	if err != nil {
		return metadata{}, err
	}
	var m metadata
	err = json.Unmarshal(data, &m)
	switch {
	case m.Format > journal.Format: // whose other fields may be of any shape
		return m, journal.TooNew(m.Format)
	case err != nil:
		return metadata{}, fmt.Errorf("%s is damaged: %w", metadataFile, err)
	case m.Checksum != m.checksum():
		return metadata{}, fmt.Errorf("%s is damaged: its checksum does not match", metadataFile)
	}
	return m, nil
}
