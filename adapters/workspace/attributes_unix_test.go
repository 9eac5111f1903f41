//go:build linux || darwin

package workspace_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rigdeck/rigdeck/adapters/workspace"
)

func TestAWriteKeepsExtendedAttributes(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "old"})
	if err := unix.Setxattr(f.path("a"), "user.label", []byte("red"), 0); err != nil {
		t.Skip("this file system has none: ", err)
	}
	f.ok("write_file", args{"path": "a", "content": "new"})
	label := make([]byte, 3)
	if _, err := unix.Getxattr(f.path("a"), "user.label", label); err != nil || string(label) != "red" {
		t.Errorf("got %q, %v", label, err)
	}
}
