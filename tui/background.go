package tui

import (
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/host"
)

// background keeps track of all that works behind the screen, so that none of it is left
// half done when the screen goes, however that happens.
type background struct {
	// manual leaves the hosts to be driven by Elapse.
	manual bool

	// taskLock is shared by the tasks under way, and taken alone by dismiss.
	taskLock sync.RWMutex
	stopped  bool

	mutex   sync.Mutex
	hosts   []*host.Host
	running sync.WaitGroup
}

// task returns a command that dismiss waits for.
func (c *background) task(work func() tea.Msg) tea.Cmd {
	return func() tea.Msg {
		c.taskLock.RLock()
		defer c.taskLock.RUnlock()
		if c.stopped {
			return nil
		}
		return work()
	}
}

func (c *background) launch(h *host.Host) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.hosts = append(c.hosts, h); !c.manual {
		c.running.Go(h.Run)
	}
}

func (c *background) each(do func(*host.Host)) {
	c.mutex.Lock()
	hosts := c.hosts
	c.mutex.Unlock()
	for _, h := range hosts {
		do(h)
	}
}

// stop waits for the tasks, and then closes every session and waits for that.
func (c *background) stop() {
	c.taskLock.Lock()
	c.stopped = true
	c.taskLock.Unlock()
	c.each(func(h *host.Host) {
		if h.Close(); c.manual {
			h.Elapse(0)
		}
	})
	c.running.Wait()
}
