package tui

import (
	"context"
	"errors"
)

// Run shows the workbench until the user quits or ctx ends.
func Run(context.Context, Config) error { return errors.ErrUnsupported }
