package cmd

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// outputHold holds back what would be written over an open question. Writers do not
// wait for it, so the session goes on meanwhile. It is safe for concurrent use.
type outputHold struct {
	mutex   sync.Mutex
	holding bool
	held    []func()
}

// writerTo returns a writer to file whose output is held back during a question, if it is a terminal.
func (c *outputHold) writerTo(file *os.File) io.Writer {
	if !isTerminal(file) {
		return file
	}
	return heldWriter{c, file}
}

// hold holds output back until open is called.
func (c *outputHold) hold() (open func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.holding = true
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, write := range c.held {
			write()
		}
		c.holding, c.held = false, nil
	}
}

type heldWriter struct {
	*outputHold
	terminal io.Writer
}

func (c heldWriter) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.holding {
		return c.terminal.Write(text)
	}
	kept := bytes.Clone(text)
	c.held = append(c.held, func() { _, _ = c.terminal.Write(kept) }) // the next write meets any error too
	return len(text), nil
}
