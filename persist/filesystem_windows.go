package persist

import "golang.org/x/sys/windows"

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
