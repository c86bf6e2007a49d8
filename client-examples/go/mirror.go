package collide

// The world as the game has described it. What is here is the truth: a change that the server did
// not take is stale again, and goes out ahead of the next call.

import (
	"slices"

	pb "collide/collidepb"
)

type mirror struct {
	bodies   map[uint32]*body
	shapes   map[uint32]*shape
	settings *tracked[*pb.Configure]
	matrix   tracked[*pb.SetLayers]
	layers   []string // each outlives its bodies, and a filter may still name it

	// The server may hold bodies and shapes that the game did not put, from one of these:
	source   string // the world that this one is a copy of
	follower bool   // updates

	// What the game has taken out of its source.
	removedBodies, removedShapes idSet
	spareID                      uint32 // one that no body of the source needs, or 0
	basis                        *basis // the latest, or nil if a shape has changed since
	bases                        int    // counts them

	// What the server has yet to be told.
	clear       *entry
	staleBodies []*body
	staleShapes []*shape
	removals    []uint32
	staleLayers bool
	suspects    map[*body]aspect // what unanswered moves and edits may have changed

	// Kept from tick to tick, so that a steady game makes little garbage.
	diffs  []bodyDiff
	groups [allColumns + 1][]*body
}

func newMirror(settings *tracked[*pb.Configure]) *mirror {
	return &mirror{bodies: map[uint32]*body{}, shapes: map[uint32]*shape{}, settings: settings}
}

// tracked is a value, and the one to go back to if the server refuses it.
type tracked[T comparable] struct {
	value, taken T
	stale        bool
}

type shape struct {
	tracked[*pb.Shape] // nil if removed
	id                 uint32
}

// aspect is a set of things about a body.
type aspect uint8

const (
	// SetPoses can send these.
	position aspect = 1 << iota
	angle
	flipX
	shapeID
	jump
	// These need a PutBodies.
	fields
	wholePose
	wholeShape

	poseColumns = position | angle | flipX
	allColumns  = poseColumns | shapeID | jump
	needsPut    = fields | wholePose | wholeShape
)

type body struct {
	id           uint32
	stale        aspect
	known        aspect // of its pose; the rest is as the server's source had it
	x, y, angle  float64
	flipX, flipY bool
	gone         bool
	inSource     bool // or at least it may be
	pending      int  // moves and edits in the queue
	placed       int  // counts the positions that the game has given it
	traits
	taken traits // zero until the server has taken it
	lost  traits // of a put that went unanswered, which the server may have taken
}

// traits are what the server may refuse. They are replaced, and never changed in place.
type traits struct {
	fields   *pb.Body // with no pose or shape; nil if the game knows the body only by id
	geometry *geometry
	scale    float64
}

// geometry is a body's shape, with all that has been done to its masks. With neither shape nor
// parts it is one that the game did not put.
type geometry struct {
	shape uint32
	parts []*pb.Part
	// The newest cells of each tile that has changed, which take no more memory than the masks do.
	tiles   map[tile]*pb.Patch
	touched bool   // an edit has been queued
	basis   *basis // if borrowed and edited
}

type tile struct{ part, x, y uint32 }

// borrowed reports whether its cells start from some that only the server has.
func (g *geometry) borrowed() bool {
	return len(g.parts) == 0 && (g.shape == 0 || len(g.tiles) > 0)
}

// mayLend reports whether the server may have a body that the game did not put.
func (m *mirror) mayLend(id uint32) bool {
	return id != 0 && (m.follower || m.source != "" && !m.removedBodies.has(id))
}

// find returns the body with an id, or a stand-in for one that may be the server's, or nil.
func (m *mirror) find(id uint32) *body {
	// Games go through their bodies in the same order each tick, so the slot that this body would
	// take in the list of stale ones usually holds it still. That spares a look-up in the map.
	if n := len(m.staleBodies); n < cap(m.staleBodies) {
		if b := m.staleBodies[:n+1][n]; b != nil && b.id == id && !b.gone {
			return b
		}
	}
	if b := m.bodies[id]; b != nil || !m.mayLend(id) {
		return b
	}
	b := &body{id: id, inSource: true, traits: traits{geometry: &geometry{}}}
	m.bodies[id] = b
	return b
}

// release ends a move or an edit of a body, and forgets a stand-in that has come to hold nothing.
func (m *mirror) release(b *body) {
	b.pending--
	g := b.geometry
	if b.pending == 0 && b.fields == nil && b.known|b.stale == 0 && g.shape == 0 && len(g.tiles) == 0 {
		m.forget(b)
	}
}

func (m *mirror) forget(b *body) {
	if !b.gone {
		b.gone = true
		delete(m.bodies, b.id)
	}
}

func (m *mirror) touch(b *body, what aspect) {
	if b.stale == 0 && what != 0 {
		m.staleBodies = append(m.staleBodies, b)
	}
	b.stale |= what
}

func (m *mirror) suspect(b *body, what aspect) {
	if m.suspects == nil {
		m.suspects = map[*body]aspect{}
	}
	m.suspects[b] |= what
}

func (m *mirror) remove(id uint32) {
	b := m.bodies[id]
	if b == nil && !m.mayLend(id) {
		return
	}
	if b != nil {
		m.forget(b)
	}
	if m.source != "" && (b == nil || b.inSource) {
		m.removedBodies.add(id)
		m.spareID = id
	}
	m.removals = append(m.removals, id)
}

// shape returns the record of an id, which it makes if need be.
func (m *mirror) shape(id uint32) *shape {
	if m.shapes[id] == nil {
		m.shapes[id] = &shape{id: id}
	}
	return m.shapes[id]
}

func (m *mirror) touchShape(s *shape) {
	if !s.stale {
		s.stale = true
		m.staleShapes = append(m.staleShapes, s)
	}
}

// pruneShape forgets a shape that neither the game nor the server has.
func (m *mirror) pruneShape(s *shape) {
	if s.value == nil && s.taken == nil && !s.stale {
		delete(m.shapes, s.id)
	}
}

// takeBackShape undoes a change to a shape. If it was new, each of its bodies would be refused in
// turn, so their changes go with it.
func (m *mirror) takeBackShape(s *shape) {
	isNew := s.value != nil && s.taken == nil
	if s.value = s.taken; s.value != nil {
		m.touchShape(s) // The server may have taken another since, whose answer was lost.
	}
	m.pruneShape(s)
	for _, b := range m.bodies {
		if isNew && b.geometry.shape == s.id && b.geometry != b.taken.geometry {
			m.takeBack(b, b.traits)
		}
	}
}

func (m *mirror) nameLayer(name string) {
	if name != "" && !slices.Contains(m.layers, name) {
		m.layers = append(m.layers, name)
	}
}

// takeBack undoes a change to a body. One that has been changed again since gets another try.
func (m *mirror) takeBack(b *body, refused traits) {
	switch {
	case b.gone || b.traits != refused:
	case b.taken == traits{} && b.lost != traits{} && b.lost != refused:
		b.traits, b.lost = b.lost, traits{}
		m.touch(b, fields|wholeShape)
	case b.taken == traits{} || b.taken == refused && (b.fields == nil || b.geometry.borrowed()):
		m.forget(b) // It is new, or rests on something that the source no longer has.
	default:
		if b.geometry != b.taken.geometry {
			m.touch(b, wholeShape)
		}
		b.traits = b.taken
	}
}

// remember keeps what an edit did to a body's geometry.
func (m *mirror) remember(b *body, g *geometry, part uint32, tiles []*pb.Patch) {
	if len(tiles) > 0 && g.tiles == nil {
		g.tiles = map[tile]*pb.Patch{}
		// From now on it has parts of its own, and does not follow its shape.
		if s := m.shapes[g.shape]; s != nil && s.taken != nil && b.fields != nil {
			g.shape, g.parts = 0, s.taken.Parts
		} else if len(g.parts) == 0 {
			g.basis = m.currentBasis()
		}
	}
	for _, patch := range tiles {
		g.tiles[tile{part, patch.X, patch.Y}] = patch
	}
}
