//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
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
	id       int
	watchdog *exec.Cmd
	lifeline io.Writer
}

func start(cmd *exec.Cmd) (*members, error) {
	m := &members{watchdog: exec.Command("/bin/sh", "-c", watchdog, "rigdeck-watchdog")}
	m.watchdog.Env, m.watchdog.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	var err error
	if m.lifeline, err = m.watchdog.StdinPipe(); err == nil {
		err = m.watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		m.release()
		return nil, err
	}
	m.id = cmd.Process.Pid
	fmt.Fprintln(m.lifeline, m.id)
	return m, nil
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

// Shell returns the command that runs line: bash, which is what models write,
// or sh where there is none.
func Shell(line string) *exec.Cmd {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return exec.Command(shell, "-c", "--", line)
}
