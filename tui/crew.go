package tui

import (
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/host"
)

// crew keeps track of all that works behind the screen, so that none of it is left
// half done when the screen goes, however that happens.
type crew struct {
	// manual leaves the hosts to be driven by Elapse.
	manual bool

	// gate is shared by the tasks under way, and taken alone by dismiss.
	gate      sync.RWMutex
	dismissed bool

	mutex   sync.Mutex
	hosts   []*host.Host
	running sync.WaitGroup
}

// task returns a command that dismiss waits for.
func (c *crew) task(work func() tea.Msg) tea.Cmd {
	return func() tea.Msg {
		c.gate.RLock()
		defer c.gate.RUnlock()
		if c.dismissed {
			return nil
		}
		return work()
	}
}

func (c *crew) launch(h *host.Host) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.hosts = append(c.hosts, h); !c.manual {
		c.running.Go(h.Run)
	}
}

func (c *crew) each(do func(*host.Host)) {
	c.mutex.Lock()
	hosts := c.hosts
	c.mutex.Unlock()
	for _, h := range hosts {
		do(h)
	}
}

// dismiss waits for the tasks, and then closes every session and waits for that.
func (c *crew) dismiss() {
	c.gate.Lock()
	c.dismissed = true
	c.gate.Unlock()
	c.each(func(h *host.Host) {
		if h.Close(); c.manual {
			h.Elapse(0)
		}
	})
	c.running.Wait()
}
