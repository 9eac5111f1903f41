package persist

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// answerTimeout bounds one exchange with an owner, which may have been suspended.
const answerTimeout = 250 * time.Millisecond

// server answers followers in other processes, on a unix socket in the session's
// private folder. A connection carries one request and one batch.
type server struct {
	stop    context.CancelFunc
	running sync.WaitGroup
}

// longestSocketPath is within every system's bound on the path of a socket.
const longestSocketPath = 100

// socketPath returns a path to the session's socket, which holds until done is called.
// One that would be too long goes through a temporary link.
func (f folder) socketPath() (path string, done func()) {
	if path = f.path(socketFile); len(path) > longestSocketPath {
		if dir, err := os.MkdirTemp("", "rigdeck-"); err == nil {
			link := folder(folder(dir).path("session"))
			_ = os.Symlink(string(f), string(link)) // without it, the use of the path fails
			return link.path(socketFile), folder(dir).discard
		}
	}
	return path, func() {}
}

// serve returns nil where no socket can be made. Followers then read a copy of the
// files, which is slower and gives the same records.
func serve(f folder, fetch fetcher) *server {
	path, done := f.socketPath()
	defer done()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil
	}
	listener.SetUnlinkOnClose(false) // it goes with the other files that hold no record
	ctx, stop := context.WithCancel(context.Background())
	s := &server{stop: func() { stop(); _ = listener.Close() }}
	s.running.Go(func() {
		defer s.stop() // a socket that nobody answers would keep followers waiting
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { answer(ctx, conn, fetch) })
		}
	})
	return s
}

func (s *server) close() {
	s.stop()
	s.running.Wait()
}

// answer reports no error: a follower that gets no answer reads the files.
func answer(ctx context.Context, conn net.Conn, fetch fetcher) {
	ctx, hangUp := context.WithTimeout(ctx, answerTimeout)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var wanted request
	if binary.Read(conn, binary.BigEndian, &wanted) != nil {
		return
	}
	if got, ok := fetch(wanted); ok {
		reply := net.Buffers{binary.BigEndian.AppendUint64(nil, got.last), got.chunks}
		_, _ = reply.WriteTo(conn)
	}
}

// askOwner is the fetcher for a session that another process may own.
func (f folder) askOwner(wanted request) (batch, bool) {
	if !f.has(socketFile) {
		return batch{}, false
	}
	path, done := f.socketPath()
	defer done()
	conn, err := net.DialTimeout("unix", path, answerTimeout)
	if err != nil {
		return batch{}, false
	}
	defer func() { _ = conn.Close() }() // the reply has checksums of its own
	var got batch
	if conn.SetDeadline(time.Now().Add(answerTimeout)) != nil ||
		binary.Write(conn, binary.BigEndian, wanted) != nil ||
		binary.Read(conn, binary.BigEndian, &got.last) != nil {
		return batch{}, false
	}
	got.chunks, err = io.ReadAll(conn)
	return got, err == nil
}
