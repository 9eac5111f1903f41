package process

import (
	"fmt"
	"io"
	"strings"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/internal/secret"
)

// MaxResult bounds the bytes of a tool's result, its note about a cut apart.
const MaxResult = 64 << 10

// Output keeps the start and the end of a stream, without its secrets.
type Output struct {
	Secrets    *secret.Set
	Head, Tail int
	// Advice says how to see what was cut.
	Advice string

	kept    []byte
	dropped int64
}

// ReadFrom reads source to its end.
func (o *Output) ReadFrom(source io.Reader) (int64, error) {
	return io.Copy((*keeper)(o), o.Secrets.Reader(source))
}

// keeper keeps Write, which does not redact, out of Output's methods.
type keeper Output

func (k *keeper) Write(p []byte) (int, error) {
	k.kept = append(k.kept, p...)
	// One byte more than the head shows whether the head ends a character.
	if head := k.Head + 1; len(k.kept) > head+2*k.Tail {
		k.dropped += int64(len(k.kept) - head - k.Tail)
		k.kept = append(k.kept[:head], k.kept[len(k.kept)-k.Tail:]...)
	}
	return len(p), nil
}

// String returns what was kept, with a note in place of the rest.
func (o *Output) String() string {
	text := string(o.kept)
	if len(text) <= o.Head+o.Tail {
		return text
	}
	head, tail := plain.Prefix(text, o.Head), plain.Suffix(text, o.Tail)
	cut := o.dropped + int64(len(text)-len(head)-len(tail))
	return fmt.Sprintf("%s\n[cut: %d bytes left out here.%s]\n%s", head, cut, strings.TrimRight(" "+o.Advice, " "), tail)
}
