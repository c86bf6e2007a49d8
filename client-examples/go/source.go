package collide

// A world that is a copy of another, its source. The library never downloads that, so after a reset
// the server copies it again, and the game's changes are made anew on top.

import (
	"cmp"
	"slices"

	pb "collide/collidepb"
)

// basis lists the shapes that the game had put when a borrowed mask was first edited. Any of them
// may have been that mask, and may have been replaced since.
type basis struct {
	order  int
	shapes []*pb.Shape
}

func (m *mirror) currentBasis() *basis {
	if m.basis == nil {
		m.bases++
		m.basis = &basis{order: m.bases}
		for _, s := range m.shapes {
			if s.taken != nil {
				m.basis.shapes = append(m.basis.shapes, s.taken)
			}
		}
	}
	return m.basis
}

// replayBorrowed returns the commands for the bodies whose edits started from a borrowed mask, each
// after the shapes that there were at the time. It adds those to d, which then puts them right.
func (m *mirror) replayBorrowed(d *diff) (list []*entry) {
	var bodies []bodyDiff
	for _, b := range d.bodies {
		if b.replays() {
			bodies = append(bodies, b)
		}
	}
	slices.SortStableFunc(bodies, func(a, b bodyDiff) int { return a.geometry.basis.order - b.geometry.basis.order })
	put := map[*pb.Shape]bool{}
	for _, b := range bodies {
		for _, old := range b.geometry.basis.shapes {
			if !put[old] {
				put[old], list = true, append(list, newChange(shapeCommand(old)))
				if s := m.shape(old.Id); !slices.Contains(d.shapes, s) {
					d.shapes = append(d.shapes, s)
				}
			}
		}
		list = append(list, m.putBody(b)...)
	}
	return list
}

func (b bodyDiff) replays() bool {
	return b.what&wholeShape != 0 && b.geometry.basis != nil
}

// newcomers returns the bodies that are put into a copy for the first time.
func (m *mirror) newcomers(d diff) (bodies []*body) {
	if m.source == "" {
		return nil
	}
	for _, b := range d.bodies {
		if b.what&wholeShape != 0 && b.inSource && b.fields != nil && b.taken == (traits{}) {
			bodies = append(bodies, b.body)
		}
	}
	return bodies
}

// askSource finds out which new bodies of a copy take the place of one from its source. The others
// can be forgotten when they are removed.
func (m *mirror) askSource(bodies []*body) *entry {
	var ids []uint32
	column(&ids, bodies, func(b *body) uint32 { return b.id })
	e := newEntry(&pb.Command{Command: &pb.Command_GetBodies{GetBodies: &pb.GetBodies{Ids: ids}}})
	e.done = func(result *pb.Result) {
		found := map[uint32]bool{}
		for _, b := range result.GetBodies().GetBodies() {
			found[b.Id] = true
		}
		for _, b := range bodies {
			if b.inSource = found[b.id]; !b.inSource {
				b.known, m.spareID = poseColumns|wholePose, b.id
			}
		}
	}
	return e
}

// nameLayersInCopy brings back layers that may have no body left. SetLayers would replace the
// source's matrix, so a body visits each.
func (m *mirror) nameLayersInCopy() (list []*entry) {
	if m.spareID == 0 || len(m.layers) == 0 {
		return nil
	}
	for _, layer := range m.layers {
		e := newChange(putCommand(&pb.Body{Id: m.spareID, Layer: layer, Parts: Circle(0, 0, 1)}))
		e.failed = func(_ error, how fate) { m.staleLayers = m.staleLayers || how != refused }
		list = append(list, e)
	}
	return append(list, m.removeBodies([]uint32{m.spareID}))
}

// idSet holds ids as sorted ranges, so that a game that counts out its ids adds few.
type idSet []idRange

type idRange struct{ first, last uint32 }

// search returns the index of the first range that does not end before id.
func (s idSet) search(id uint32) int {
	i, _ := slices.BinarySearchFunc(s, id, func(r idRange, id uint32) int { return cmp.Compare(r.last, id) })
	return i
}

func (s idSet) has(id uint32) bool {
	i := s.search(id)
	return i < len(s) && s[i].first <= id
}

func (s *idSet) add(id uint32) {
	if s.has(id) {
		return
	}
	i := s.search(id)
	joined, from, to := idRange{id, id}, i, i
	if i > 0 && (*s)[i-1].last == id-1 {
		joined.first, from = (*s)[i-1].first, i-1
	}
	if i < len(*s) && (*s)[i].first == id+1 {
		joined.last, to = (*s)[i].last, i+1
	}
	*s = slices.Replace(*s, from, to, joined)
}

func (s idSet) list() (ids []uint32) {
	for _, r := range s {
		for id := r.first; id != r.last; id++ {
			ids = append(ids, id)
		}
		ids = append(ids, r.last)
	}
	return ids
}
