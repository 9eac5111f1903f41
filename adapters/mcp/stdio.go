package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/internal/process"
)

const (
	// exitGrace is how long a server has to exit after its input ends, and again
	// after it is signalled.
	exitGrace  = 2 * time.Second
	stderrTail = 2 << 10
)

// child is a link to a server that this program runs.
type child struct {
	sdk.IOTransport
	group  *process.Group
	stderr *process.Output
}

func (s *Server) startChild(received *recorder) (*child, error) {
	cmd := exec.Command(s.config.Command[0], s.config.Command[1:]...)
	cmd.Dir, cmd.Env = s.config.Dir, process.Environment(s.secrets, process.Base)
	for name, value := range s.settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// Not StdoutPipe, which Wait closes before the last reply has been read.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close() //nolint:errcheck // the child has its own copy
	cmd.Stdout = childStdout
	c := &child{stderr: &process.Output{Secrets: s.secrets, Tail: stderrTail}}
	if c.Writer, err = cmd.StdinPipe(); err == nil {
		c.group, err = process.Start(cmd, c.stderr)
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	c.Reader, c.MaxLineLength = messages(stdout, received), -1 // messages bounds them
	go func() {
		<-c.group.Done()
		time.AfterFunc(process.Drain, func() { _ = stdout.Close() }) // a daemon may hold the other end
	}()
	return c, nil
}

func (c *child) close() {
	_ = c.Writer.Close() // it may be closed already
	if !c.group.EndsWithin(exitGrace) {
		c.group.Stop(exitGrace)
	}
}

func (c *child) fail(cause error) error {
	// A server that is on its way out has a better reason than its broken pipe.
	if brokenPipe(cause) && c.group.EndsWithin(exitGrace/2) {
		cause = fmt.Errorf("the server exited: %w", cmp.Or(c.group.Wait(), errors.New("exit status 0")))
	}
	c.group.Stop(exitGrace / 4)
	if said := strings.TrimSpace(c.stderr.String()); said != "" {
		return fmt.Errorf("%w; its stderr ended with:\n%s", cause, plain.Visible(strings.ReplaceAll(said, "\r\n", "\n")))
	}
	return cause
}

func brokenPipe(err error) bool {
	_, writing := errors.AsType[*os.PathError](err)
	return writing || errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed)
}
