package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// messages passes on the protocol messages among the lines of a server's stdout. It
// drops banners and log lines, and puts an error in place of a result that is too
// large: the SDK would end the connection at either.
func messages(stdout io.Reader, received *recorder) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close() //nolint:errcheck // a pipe's Close cannot fail
		lines := bufio.NewReaderSize(stdout, 64<<10)
		for {
			line, tail, err := readLine(lines)
			if line = bytes.TrimSpace(line); tail != nil {
				line = tooLargeReply(line, tail)
			}
			if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				received.open()(line)
				_, _ = writer.Write(append(line, '\n')) // once nobody listens, go on so that the server can exit
			}
			if err != nil {
				return
			}
		}
	}()
	return reader
}

// readLine returns the next line. Of one over maxMessage, it returns the start, and
// the last bytes as tail.
func readLine(lines *bufio.Reader) (line, tail []byte, err error) {
	const tailLength = 256
	for {
		piece, err := lines.ReadSlice('\n')
		if tail == nil {
			if line = append(line, piece...); len(line) > maxMessage {
				tail = bytes.Clone(line[len(line)-tailLength:])
			}
		} else {
			tail = append(tail, piece...)
			tail = tail[len(tail)-tailLength:]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tail, err
		}
	}
}

// trailingID matches an id that follows the result, where the TypeScript SDK puts it.
var trailingID = regexp.MustCompile(`[,\s]"id"\s*:\s*(\d+)\s*(,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}\s*$`)

// tooLargeReply returns an error for the call that a line answers, given the line's
// two ends. It returns nothing for a line that answers no call.
func tooLargeReply(start, tail []byte) []byte {
	if !bytes.HasPrefix(start, []byte("{")) || !gjson.GetBytes(start, "result").Exists() && !gjson.GetBytes(start, "error").Exists() {
		return nil
	}
	id := gjson.GetBytes(start, "id")
	if match := trailingID.FindSubmatch(tail); match != nil {
		id = gjson.ParseBytes(match[1])
	}
	if id.Type != gjson.Number { // the SDK numbers its calls
		return nil
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"error":{"code":%d,"message":%q}}`, id.Int(), jsonrpc.CodeInternalError, errTooLarge)
}
