package persist

// SetFreeSpace replaces how a store on disk, and its open writers, ask for free space.
func SetFreeSpace(store Store, probe func(path string) (uint64, error)) {
	store.(*disk).freeSpace = probe
	for _, w := range store.(*disk).writers {
		w.database.space = probe
	}
}

// BadgerOptions lets the benchmark's bare database match the store's.
var BadgerOptions = badgerOptions
