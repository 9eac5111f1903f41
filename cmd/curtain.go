package cmd

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// curtain holds back what would be written over an open question. Writers do not
// wait for it, so the session goes on meanwhile. It is safe for concurrent use.
type curtain struct {
	mutex sync.Mutex
	drawn bool
	held  []func()
}

// behind returns a writer to file that the curtain holds back, if it is a terminal.
func (c *curtain) behind(file *os.File) io.Writer {
	if !isTerminal(file) {
		return file
	}
	return curtained{c, file}
}

// draw holds output back until open is called.
func (c *curtain) draw() (open func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.drawn = true
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, write := range c.held {
			write()
		}
		c.drawn, c.held = false, nil
	}
}

type curtained struct {
	*curtain
	terminal io.Writer
}

func (c curtained) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.drawn {
		return c.terminal.Write(text)
	}
	kept := bytes.Clone(text)
	c.held = append(c.held, func() { _, _ = c.terminal.Write(kept) }) // the next write meets any error too
	return len(text), nil
}
