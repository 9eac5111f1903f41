package persist

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func freeSpace(path string) (uint64, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return free, err
}

// checkWritable leaves the answer to Create: Windows tells only by trying.
func checkWritable(string) error { return nil }

// syncFolder has nothing to do: Windows cannot sync a folder.
func syncFolder(string) error { return nil }

// flushFiles syncs the chosen files. On Windows, Badger's own sync does nothing.
func flushFiles(f folder, chosen func(name string) bool) error {
	return f.eachFile(chosen, func(path string) error {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// linkFile makes a file readable under a second path. A link would need a privilege.
func linkFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, privateFile)
}
