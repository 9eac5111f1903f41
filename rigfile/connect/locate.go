package connect

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/rigfile"
)

// locate notes in s the folder that it works in and the file that its rig came
// from. For a scenario out of a journal, it reads the secrets back from that file.
func locate(s *scenario.Scenario, workspace string) (err error) {
	if s.Workspace, err = filepath.Abs(cmp.Or(workspace, s.Workspace)); err != nil {
		return err
	}
	if s.Path == "" && s.File != "" {
		if s.Path, err = filepath.Abs(s.File); err != nil {
			return err
		}
	}
	if s.RigPath == "" {
		if s.RigPath, err = filepath.Abs(cmp.Or(s.Rig.File, s.File)); err != nil {
			return err
		}
	}
	if !s.Rig.Redacted() {
		return nil
	}
	if original, err := rigfile.ReadServices(s.RigPath); err == nil && s.Rig.TakeSecrets(&original) {
		return nil
	}
	return fmt.Errorf("the rig has values that may be secret, which are never saved, and %s does not have them; "+
		"put them in place of %s, or give `sessions resume` the rig with --rig FILE", s.RigPath, scenario.Redacted)
}
