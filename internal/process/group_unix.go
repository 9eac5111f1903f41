//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// watchdog reads a session's id and waits. It is killed with the session, so if its
// input ends this program has died, and it does what members.kill would have done.
const watchdog = `read -r id || exit; read -r _
kill -s KILL -- "-$id"
for stat in /proc/[0-9]*/stat; do
	read -r line <"$stat" && set -- ${line##*) } && [ "$4" = "$id" ] && kill -s KILL "${line%% *}"
done`

// members is a Unix session, which has no controlling terminal. Its leader's pid
// is its id and that of its first process group.
type members struct {
	id         int
	watchdog   *exec.Cmd
	toWatchdog io.Writer
}

func start(cmd *exec.Cmd) (*members, error) {
	m := &members{watchdog: exec.Command("/bin/sh", "-c", watchdog, "rigdeck-watchdog")}
	m.watchdog.Env, m.watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	var err error
	if m.toWatchdog, err = m.watchdog.StdinPipe(); err == nil {
		err = m.watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	if err := m.admit(cmd); err != nil {
		m.release()
		return nil, err
	}
	return m, nil
}

// admit starts cmd, and tells the watchdog of it before a Shell runs its line.
func (m *members) admit(cmd *exec.Cmd) error {
	held, goAhead, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _, _ = held.Close(), goAhead.Close() }() // the child has its own copy
	if cmd.SysProcAttr = (&syscall.SysProcAttr{Setsid: true}); slices.Contains(cmd.Args, gate) {
		cmd.ExtraFiles = []*os.File{held}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	m.id = cmd.Process.Pid
	fmt.Fprintln(m.toWatchdog, m.id)
	fmt.Fprintln(goAhead)
	return nil
}

func (m *members) terminate() { _ = unix.Kill(-m.id, unix.SIGTERM) } // the group may be empty

// kill also finds, where there is a /proc, the session's other process groups,
// such as the one that timeout(1) makes.
func (m *members) kill() {
	_ = unix.Kill(-m.id, unix.SIGKILL)
	processes, _ := os.ReadDir("/proc")
	for _, entry := range processes {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if session, _ := unix.Getsid(pid); session != m.id {
			continue
		}
		if group, _ := unix.Getpgid(pid); group > 1 {
			_ = unix.Kill(-group, unix.SIGKILL)
		}
	}
}

func (m *members) release() {
	_ = m.watchdog.Process.Kill()
	_ = m.watchdog.Wait() // reports the kill
}

// gate runs a line only on a go-ahead. If this program dies before its watchdog knows
// of the shell, none comes, and so nothing runs that nobody would kill.
const gate = `read -r _ <&3 && exec "$0" -c -- "$1" 3<&-`

// Shell returns the command with which Start runs line: bash, which is what models
// write, or sh where there is none.
func Shell(line string) *exec.Cmd {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return exec.Command(shell, "-c", gate, shell, line)
}
