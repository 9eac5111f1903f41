package remote

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// event is a server-sent event.
type event struct {
	name string
	data []byte
}

// The names of events that mean the same in every protocol.
const errorEvent, pingEvent = "error", "ping"

// nextEvent reads up to the end of the next event. The SDKs' readers lose two
// things: a last event with no blank line after it, and an error sent outside a
// data field, after which "[DONE]" would pass half a reply off as whole.
func nextEvent(lines *bufio.Reader) (event, error) {
	var next event
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return event{}, err
		}
		line = bytes.TrimSpace(line)
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "data":
			next.data = append(next.data, value...)
		case "event":
			next.name = string(value)
		case "error":
			return event{errorEvent, value}, nil
		case `{"error"`:
			return event{errorEvent, line}, nil
		}
		if (len(line) == 0 || err != nil) && (len(next.data) > 0 || next.name != "") {
			return next, nil
		}
		if err != nil {
			return event{}, err
		}
	}
}

// opensDocument skips what may precede a body's content, and reports whether
// that is one JSON document: some servers ignore the request to stream.
func opensDocument(body *bufio.Reader) (bool, error) {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return false, err
		}
		if !bytes.ContainsRune([]byte("\ufeff \t\r\n"), r) {
			return r == '{', body.UnreadRune()
		}
	}
}
