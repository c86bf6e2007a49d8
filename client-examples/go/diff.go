package collide

// What the server must be told to catch up with the mirror, and in which order.

import (
	"cmp"
	"slices"

	pb "collide/collidepb"
)

const (
	commandBytes = 64 // at most, for the tags and lengths of a command of arrays
	idBytes      = 5  // at most, for a varint
	poseBytes    = 4 + 3*8 + idBytes + 1 + 4
	// The server decodes a command whole, so a long list is better sent in several.
	maxListLength = 1 << 16
)

// diff says what to send.
type diff struct {
	clear                    *entry
	settings, matrix, layers bool
	removals                 []uint32
	shapes                   []*shape
	bodies                   []bodyDiff
}

type bodyDiff struct {
	*body
	what aspect
}

// takeChanges returns the commands for all that is stale, which then no longer is.
func (m *mirror) takeChanges(l limits) []*entry {
	d := diff{m.clear, m.settings.stale, m.matrix.stale, m.staleLayers, m.removals, m.staleShapes, m.diffs[:0]}
	for _, b := range m.staleBodies {
		if !b.gone {
			d.bodies = append(d.bodies, bodyDiff{b, b.stale})
		}
		b.stale = 0
	}
	for _, s := range m.staleShapes {
		s.stale = false
	}
	m.clear, m.removals, m.staleShapes, m.staleBodies = nil, nil, nil, m.staleBodies[:0]
	m.settings.stale, m.matrix.stale, m.staleLayers, m.diffs = false, false, false, d.bodies
	return m.commands(d, l)
}

// upload returns the commands that make the world from an empty one, or from a copy of its source.
func (m *mirror) upload(l limits) []*entry {
	d := diff{m.clear, true, true, true, m.removedBodies.list(), nil, nil}
	for _, id := range m.removedShapes.list() {
		m.shape(id)
	}
	for _, s := range m.shapes {
		d.shapes = append(d.shapes, s)
	}
	for _, b := range m.bodies {
		if !m.follower || b.fields != nil && !b.geometry.borrowed() {
			d.bodies = append(d.bodies, bodyDiff{b, b.known | fields | wholeShape})
		}
	}
	return m.commands(d.sorted(), l)
}

// repair returns the commands that take back unanswered moves and edits, and the bodies for which
// the mirror has too little.
func (m *mirror) repair(l limits) (commands []*entry, borrowed []uint32) {
	var d diff
	for b, what := range m.suspects {
		if b.gone && (b.fields != nil || !m.mayLend(b.id)) {
			continue // It has been removed.
		}
		if b.fields == nil || what&position&^b.known != 0 || what&wholeShape != 0 && b.geometry.borrowed() {
			borrowed = append(borrowed, b.id)
		} else {
			d.bodies = append(d.bodies, bodyDiff{b, what})
		}
	}
	return m.commands(d.sorted(), l), borrowed
}

func (d diff) sorted() diff {
	slices.SortFunc(d.shapes, func(a, b *shape) int { return cmp.Compare(a.id, b.id) })
	slices.SortFunc(d.bodies, func(a, b bodyDiff) int { return cmp.Compare(a.id, b.id) })
	return d
}

// commands puts first what makes room, so that a limit on what follows cannot hold up its remedy.
func (m *mirror) commands(d diff, l limits) (list []*entry) {
	if d.clear != nil {
		list = append(list, d.clear)
	}
	if d.settings && m.settings.value != nil {
		command := &pb.Command_Configure{Configure: m.settings.value}
		list = append(list, m.settings.change(&pb.Command{Command: command}))
	}
	if d.layers && m.matrix.value == nil && m.source != "" {
		list = append(list, m.nameLayersInCopy()...)
	}
	inPieces(d.removals, l, idBytes, func(ids []uint32) { list = append(list, m.removeBodies(ids)) })
	if d.matrix && (m.matrix.value != nil || m.source == "" && !m.follower && len(m.layers) > 0) {
		list = append(list, m.setLayers())
	}
	inPieces(m.newcomers(d), l, idBytes, func(bodies []*body) { list = append(list, m.askSource(bodies)) })
	list = append(list, m.replayBorrowed(&d)...)
	for _, s := range d.shapes {
		if s.value != nil {
			list = append(list, m.shapeChange(s))
		}
	}
	for _, b := range d.bodies {
		if b.what&needsPut != 0 && !b.replays() {
			list = append(list, m.putBody(b)...)
		}
		if columns := b.columns(); columns != 0 {
			m.groups[columns] = append(m.groups[columns], b.body)
		}
	}

	// Bodies with the same columns share a command. Shapes go once no body has them.
	setPoses := func(withShape aspect) {
		for columns, group := range &m.groups {
			if columns := aspect(columns); columns&shapeID == withShape {
				inPieces(group, l, poseBytes, func(bodies []*body) { list = append(list, m.setPoses(bodies, columns)) })
				m.groups[columns] = group[:0]
			}
		}
	}
	setPoses(shapeID)
	for _, s := range d.shapes {
		if s.value == nil {
			list = append(list, m.shapeChange(s))
		}
	}
	setPoses(0)
	return list
}

// inPieces cuts a list into pieces that each fit in a request.
func inPieces[T any](items []T, l limits, itemBytes int, use func([]T)) {
	for len(items) > 0 {
		n := min(max((l.bytes-commandBytes)/itemBytes, 1), maxListLength, len(items))
		use(items[:n])
		items = items[n:]
	}
}
