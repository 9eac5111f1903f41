package view

import (
	"cmp"
	"slices"
)

// Each loop keeps a list of its children that have work, at or below them. An
// interrupt follows these lists, so it costs the work that it ends and not the
// size of the subtree.
type busyLinks struct {
	listed     bool
	first      *Loop // of this loop's own list
	prev, next *Loop // in its parent's
}

// relist brings the lists up to date after l's work has changed. It stops at the
// first ancestor that the change does not show in.
func (s *State) relist(l *Loop) {
	for ; l.Parent != nil; l = l.Parent {
		hasWork := l.Stage != NoTurn || l.Current != nil || len(l.Queue) > 0 || l.Wakes || l.busy.first != nil
		if hasWork == l.busy.listed {
			return
		}
		prev, next, first := l.busy.prev, l.busy.next, &l.Parent.busy.first
		if hasWork {
			set(s, &l.busy, busyLinks{listed: true, first: l.busy.first, next: *first})
			if *first != nil {
				set(s, &(*first).busy.prev, l)
			}
			set(s, first, l)
			continue
		}
		set(s, &l.busy, busyLinks{})
		if prev != nil {
			first = &prev.busy.next
		}
		if set(s, first, next); next != nil {
			set(s, &next.busy.prev, prev)
		}
	}
}

// Busy reports whether a child has work, at or below it.
func (l *Loop) Busy() bool { return l.busy.listed }

// BusyChildren returns the children that have work at or below them, oldest first.
func (l *Loop) BusyChildren() []*Loop {
	var children []*Loop
	for child := l.busy.first; child != nil; child = child.busy.next {
		children = append(children, child)
	}
	slices.SortFunc(children, func(a, b *Loop) int { return cmp.Compare(a.Index, b.Index) })
	return children
}
