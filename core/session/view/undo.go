package view

// Every write that Apply makes goes through the functions of this file. For a
// History they also note how to take the write back, so stepping back in time
// needs no second account of what each event does.

type undoLog struct {
	recording bool
	entries   []func()
}

func (s *State) recording() bool { return s.undo != nil && s.undo.recording }

func set[T any](s *State, field *T, value T) {
	if s.recording() {
		noteWrite(s.undo, field)
	}
	*field = value
}

func noteWrite[T any](log *undoLog, field *T) {
	old := *field
	log.entries = append(log.entries, func() { *field = old })
}

// push appends. Undoing it only shortens the slice: the same event, applied
// again, writes the same element.
func push[T any](s *State, list *[]T, item T) { set(s, list, append(*list, item)) }

// trim drops items from the head of a queue until one is to be kept.
func trim[T any](s *State, queue *[]T, keep func(T) bool) {
	rest := *queue
	for len(rest) > 0 && !keep(rest[0]) {
		rest = rest[1:]
	}
	if len(rest) == len(*queue) {
		return
	}
	if len(rest) == 0 {
		rest = nil
	}
	set(s, queue, rest)
}

// insert adds a key that the map does not have.
func insert[K comparable, V any](s *State, index map[K]V, key K, value V) {
	if s.recording() {
		s.undo.entries = append(s.undo.entries, func() { delete(index, key) })
	}
	index[key] = value
}
