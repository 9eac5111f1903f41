package cmd

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/rigfile/snapshot"
)

//go:embed starter
var starter embed.FS

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init [DIR]", Short: "Write a small rig, scenario and golden to start from",
		Long:    "Write team.yaml, quota.yaml and quota.golden. If any of them exists, nothing is written.",
		Example: "  rigdeck init\n  rigdeck test",
		Args:    takes(cobra.MaximumNArgs(1)),
		RunE: func(command *cobra.Command, args []string) error {
			rig, rigErr := starter.ReadFile("starter/team.yaml")
			text, textErr := starter.ReadFile("starter/quota.yaml")
			s, loadErr := rigfile.ReadFS(starter, "starter/quota.yaml")
			if err := errors.Join(rigErr, textErr, loadErr); err != nil {
				return err
			}
			golden, err := snapshot.Take(command.Context(), s)
			if err != nil {
				return err
			}
			in := func(name string) string { return filepath.Join(append(args, name)...) }
			return a.createFiles(newFile{in("team.yaml"), rig}, newFile{in("quota.yaml"), text}, newFile{in("quota.golden"), golden.Trace})
		},
	}
}

type newFile struct {
	path    string
	content []byte
}

// createFiles writes all of the files or, if any exists, none.
func (a *app) createFiles(all ...newFile) error {
	for _, file := range all {
		if _, err := os.Lstat(file.path); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written", file.path)
		}
	}
	for _, file := range all {
		if err := os.MkdirAll(filepath.Dir(file.path), 0o777); err != nil {
			return err
		}
		created, err := os.OpenFile(file.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = created.Write(file.content)
		if err := errors.Join(err, created.Close()); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout, "wrote", plain.Line(file.path))
	}
	return nil
}
