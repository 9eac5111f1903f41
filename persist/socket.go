package persist

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"
)

// answerPatience bounds one exchange with an owner, which may have been suspended.
const answerPatience = 250 * time.Millisecond

// server answers followers in other processes, on a unix socket in the session's
// private folder. A connection carries one request and one batch.
type server struct {
	stop    context.CancelFunc
	running sync.WaitGroup
}

// serve returns nil where no socket can be made, as when its path would be too
// long. Followers then read the files, which is slower and gives the same records.
func serve(f folder, fetch fetcher) *server {
	listener, err := net.Listen("unix", f.path(socketFile))
	if err != nil {
		return nil
	}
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
	ctx, hangUp := context.WithTimeout(ctx, answerPatience)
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
	conn, err := net.DialTimeout("unix", f.path(socketFile), answerPatience)
	if err != nil {
		return batch{}, false
	}
	defer func() { _ = conn.Close() }() // the reply has checksums of its own
	var got batch
	if conn.SetDeadline(time.Now().Add(answerPatience)) != nil ||
		binary.Write(conn, binary.BigEndian, wanted) != nil ||
		binary.Read(conn, binary.BigEndian, &got.last) != nil {
		return batch{}, false
	}
	got.chunks, err = io.ReadAll(conn)
	return got, err == nil
}
