//go:build !linux

package workspace

import (
	"errors"
	"io/fs"
	"os"
)

// createUnnamed fails: only Linux has files without a name.
func createUnnamed(*os.File, string, fs.FileMode) (*os.File, func() error, error) {
	return nil, nil, errors.ErrUnsupported
}
