package journal_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

// The numbers of two events, and of the first field of each.
const (
	limitsChanged, shutdownBegan = 4, 5
	firstField                   = 1
)

func group(number protowire.Number, fields ...[]byte) []byte {
	start := protowire.AppendTag(nil, number, protowire.StartGroupType)
	return protowire.AppendTag(append(start, slices.Concat(fields...)...), number, protowire.EndGroupType)
}

func number(field protowire.Number, value int64) []byte {
	return binary.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value)
}

func text(field protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), value)
}

// record returns a record of format 2 with one event, as a later version might write it.
func record(event []byte) journal.Record {
	body := append(binary.AppendVarint(binary.AppendVarint(nil, 2), 1), 0, 1)
	body = append(body, event...)
	return journal.Record{Last: 1, Data: append(binary.BigEndian.AppendUint32(nil, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))), body...)}
}

func read(t *testing.T, stored journal.Record) ([]journal.Event, error) {
	store := persist.Memory()
	if _, err := store.Create(t.Context(), journal.Header{ID: "s"}, stored); err != nil {
		t.Fatal(err)
	}
	return journal.ReadAll(t.Context(), store, "s")
}

func TestAnUnknownFieldFrom100UpIsSkipped(t *testing.T) {
	events, err := read(t, record(group(shutdownBegan, text(100, "note"), number(firstField, 5), group(4000, number(1, 1)), number(101, -1))))
	if err != nil || !reflect.DeepEqual(events[0].Body, &journal.ShutdownBegan{Grace: 5}) {
		t.Fatalf("read %+v, with error %v", events, err)
	}
}

func TestAnUnknownEventFrom100UpKeepsItsPlaceAndItsBytes(t *testing.T) {
	stored := record(group(100, text(firstField, "note")))
	events, err := read(t, stored)
	if err != nil {
		t.Fatal(err)
	}
	again, err := journal.Encode(nil, events)
	if _, skipped := events[0].Body.(*journal.Skipped); !skipped || err != nil || !reflect.DeepEqual(again, stored) {
		t.Fatalf("read %+v, and wrote %v with error %v", events, again, err)
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		event []byte
		want  journal.ErrorKind
	}{
		"an event below 100":      {group(99), journal.SessionFormatTooNew},
		"a field below 100":       {group(shutdownBegan, number(99, 1)), journal.SessionFormatTooNew},
		"a limit":                 {group(limitsChanged, text(firstField, `{"dollars":5}`)), journal.SessionFormatTooNew},
		"a field of another form": {group(shutdownBegan, text(firstField, "5s")), journal.SessionJournalDamaged},
		"an event with no end":    {group(shutdownBegan)[:1], journal.SessionJournalDamaged},
	} {
		if _, err := read(t, record(c.event)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
