//go:build !linux && !darwin

package workspace

import "os"

// keepAttributes has no extended attributes to copy here.
func keepAttributes(*os.File, string) {}
