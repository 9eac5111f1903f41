package persist

// SetFreeSpace replaces how a store on disk asks for free space.
func SetFreeSpace(store Store, probe func(path string) (uint64, error)) {
	store.(*disk).freeSpace = probe
}

// BadgerOptions lets the benchmark's bare database match the store's.
var BadgerOptions = badgerOptions
