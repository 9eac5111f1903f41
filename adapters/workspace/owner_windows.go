package workspace

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its folder's permissions.
func keepOwner(*os.File, fs.FileInfo) {}

// hasOtherNames reports whether a file may be a hard link, which a listing does not say.
func hasOtherNames(fs.FileInfo) bool { return true }
