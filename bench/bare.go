package main

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// runBare makes synced Badger commits of one small record each, and nothing else.
func runBare(dir string, commits int) (took time.Duration, err error) {
	db, err := badger.Open(badger.DefaultOptions(dir).WithSyncWrites(true).WithLogger(nil))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	value := make([]byte, 400)
	began := time.Now()
	for i := 0; i < commits && err == nil; i++ {
		err = db.Update(func(txn *badger.Txn) error { return txn.Set(binary.BigEndian.AppendUint64(nil, uint64(i)), value) })
	}
	return time.Since(began), err
}
