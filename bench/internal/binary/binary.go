// Package binary builds the rigdeck command for the benchmarks.
package binary

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Build builds the clone that this module lies in, into dir. It is to be called
// from the module's folder.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "rigdeck")
	if output, err := exec.Command("go", "build", "-C", "..", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
}
