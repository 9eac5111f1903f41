package process

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// members is a job object. Windows kills its processes when its handle closes,
// which it does when this program dies.
type members struct{ job windows.Handle }

func start(cmd *exec.Cmd) (*members, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("make a job object: %w", err)
	}
	m := &members{job}
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags = windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		m.release()
		return nil, err
	}
	if err := m.adopt(cmd.Process); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
		m.release()
		return nil, fmt.Errorf("join a job object: %w", err)
	}
	return m, nil
}

func (m *members) adopt(child *os.Process) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(m.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	lent := child.WithHandle(func(handle uintptr) { err = windows.AssignProcessToJobObject(m.job, windows.Handle(handle)) })
	return cmp.Or(lent, err)
}

// terminate kills, as Windows has no gentler signal for a process with no console.
func (m *members) terminate() { m.kill() }

func (m *members) kill() { _ = windows.TerminateJobObject(m.job, 1) }

func (m *members) release() { _ = windows.CloseHandle(m.job) }

// Shell returns the command that runs line in cmd.exe, which does not undo the
// quoting that os/exec would add.
func Shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
