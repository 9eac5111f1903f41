package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
)

// coder writes fields to data, or reads them from it. One list of fields thus
// serves both directions, and the two cannot disagree. Writing never assigns to
// a field, because other goroutines may be reading the event.
type coder struct {
	reading bool
	data    []byte
	err     error
	lastID  identity.LoopID
}

var errShort = errors.New("the record ends inside a field")

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	if c.reading {
		c.data = nil
	}
}

// length codes the size of what follows. A size read never exceeds the data
// that is left, so a damaged record cannot ask for much memory.
func (c *coder) length(size int) int {
	number(c, &size)
	if room := size + 64; !c.reading && cap(c.data)-len(c.data) < room {
		// append grows a large slice by a quarter, and would copy a big commit five times.
		c.data = slices.Grow(c.data, max(room, len(c.data)))
	}
	if c.reading && (size < 0 || size > len(c.data)) {
		c.fail(errShort)
		return 0
	}
	return size
}

func (c *coder) take(size int) []byte {
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

func number[T ~int | ~int64](c *coder, field *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*field))
		return
	}
	value, size := binary.Varint(c.data)
	if size <= 0 {
		c.fail(errShort)
		return
	}
	*field, c.data = T(value), c.data[size:]
}

func text[T ~string](c *coder, field *T) {
	if size := c.length(len(*field)); c.reading {
		*field = T(c.take(size))
	} else {
		c.data = append(c.data, *field...)
	}
}

// loopID codes an id as the bytes that it shares with the record's last one, and
// the rest. Ids grow with depth, and neighbouring events are about kin.
func loopID(c *coder, field *identity.LoopID) {
	shared := min(len(*field), len(c.lastID))
	if (*field)[:shared] != c.lastID[:shared] {
		for shared = 0; (*field)[shared] == c.lastID[shared]; {
			shared++
		}
	}
	rest := (*field)[shared:]
	number(c, &shared)
	text(c, &rest)
	if shared < 0 || shared > len(c.lastID) {
		c.fail(errors.New("an id shares more than the last one has"))
	} else if c.reading {
		*field = c.lastID[:shared] + rest
	}
	// An ancestor's id is the start of the last one, which may serve again.
	if rest != "" {
		c.lastID = *field
	}
}

func blob[T ~[]byte](c *coder, field *T) {
	if size := c.length(len(*field)); !c.reading {
		c.data = append(c.data, *field...)
	} else if size > 0 {
		*field = slices.Clone(c.take(size))
	}
}

func flag(c *coder, field *bool) {
	bit := 0
	if *field {
		bit = 1
	}
	if number(c, &bit); c.reading {
		*field = bit != 0
	}
}

func word[T ~string](c *coder, field *T, words []T) {
	index := slices.Index(words, *field)
	number(c, &index)
	if index < 0 || index >= len(words) {
		c.fail(fmt.Errorf("unknown %T", *field))
	} else if c.reading {
		*field = words[index]
	}
}

func list[T any](c *coder, field *[]T, item func(*coder, *T)) {
	if size := c.length(len(*field)); c.reading && size > 0 {
		*field = make([]T, size)
	}
	for i := range *field {
		item(c, &(*field)[i])
	}
}

func instant(c *coder, field *time.Time) {
	var nanoseconds int64
	if !field.IsZero() {
		nanoseconds = field.UnixNano()
	}
	if number(c, &nanoseconds); c.reading && nanoseconds != 0 {
		*field = time.Unix(0, nanoseconds).UTC()
	}
}

// document codes a rare, nested value as JSON.
func document[T any](c *coder, field *T) {
	var encoded []byte
	var err error
	if c.reading {
		blob(c, &encoded)
		err = json.Unmarshal(encoded, field)
	} else {
		encoded, err = json.Marshal(field)
		blob(c, &encoded)
	}
	if err != nil {
		c.fail(err)
	}
}
