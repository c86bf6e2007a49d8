package collide

// The commands that carry changes. Each tells the mirror what became of it. A body or a shape that
// is put has a command to itself, so that any refusal names it.

import (
	"slices"
	"sync"

	pb "collide/collidepb"
)

// change returns the entry for a command that carries the present value.
func (t *tracked[T]) change(command *pb.Command) *entry {
	e, sent := newChange(command), t.value
	e.done = func(*pb.Result) { t.taken = sent }
	e.failed = func(_ error, how fate) {
		if t.stale = true; how == refused && t.value == sent {
			t.value = t.taken
		}
	}
	return e
}

func (m *mirror) setLayers() *entry {
	matrix := clone(m.matrix.value)
	matrix.Names = append(slices.Clip(m.layers), matrix.Names...)
	e := m.matrix.change(&pb.Command{Command: &pb.Command_SetLayers{SetLayers: matrix}})
	e.then(func() {
		for _, name := range matrix.Names {
			m.nameLayer(name)
		}
		for _, pair := range append(matrix.Only, matrix.Never...) {
			m.nameLayer(pair.GetA())
			m.nameLayer(pair.GetB())
		}
	})
	return e
}

func (m *mirror) removeBodies(ids []uint32) *entry {
	e := newChange(&pb.Command{Command: &pb.Command_RemoveBodies{RemoveBodies: &pb.RemoveBodies{Ids: ids}}})
	e.removes = ids
	e.failed = func(error, fate) { m.removals = append(m.removals, ids...) }
	return e
}

func (m *mirror) shapeChange(s *shape) *entry {
	sent := s.value
	command := shapeCommand(sent)
	if sent == nil {
		command.Command = &pb.Command_RemoveShapes{RemoveShapes: &pb.RemoveShapes{Ids: []uint32{s.id}}}
	}
	e := newChange(command)
	e.stake = func() stake { return stakeIn(sent, s.value, s.taken) }
	e.withdraw = func() bool { return m.source == "" && !m.follower && m.removeShape(s.id) == nil }
	e.done = func(*pb.Result) {
		if m.shapes[s.id] = s; s.taken != sent { // An earlier removal may have pruned it.
			s.taken, m.basis = sent, nil
		}
		if sent == nil && m.source != "" {
			m.removedShapes.add(s.id)
		}
		m.pruneShape(s)
	}
	e.failed = func(err error, how fate) {
		if err := refusal(err, how); err != nil {
			if err.Shape = s.id; s.value == sent {
				m.takeBackShape(s)
				return
			}
		}
		m.shapes[s.id] = s
		m.touchShape(s)
	}
	return e
}

func shapeCommand(s *pb.Shape) *pb.Command {
	return &pb.Command{Command: &pb.Command_PutShapes{PutShapes: &pb.PutShapes{Shapes: []*pb.Shape{s}}}}
}

func patchCommand(id, part uint32, patch *pb.Patch) *pb.Command {
	edit := &pb.EditMask{Body: id, Part: part, With: &pb.EditMask_Patch{Patch: patch}}
	return &pb.Command{Command: &pb.Command_EditMask{EditMask: edit}}
}

func putCommand(b *pb.Body) *pb.Command {
	return &pb.Command{Command: &pb.Command_PutBodies{PutBodies: &pb.PutBodies{Bodies: []*pb.Body{b}}}}
}

// message returns a body's fields, with its pose or shape if those are asked for.
func (b *body) message(what aspect) *pb.Body {
	message := clone(b.fields)
	if what&wholePose != 0 {
		message.Pose = &pb.Pose{X: b.x, Y: b.y, Angle: b.angle, FlipX: b.flipX, FlipY: b.flipY, Scale: b.scale}
	}
	if what&wholeShape != 0 {
		message.Shape, message.Parts = b.geometry.shape, b.geometry.parts
	}
	message.KeepShape = message.Shape == 0 && len(message.Parts) == 0
	return message
}

// columns returns what is left for SetPoses.
func (b bodyDiff) columns() aspect {
	columns := b.what &^ needsPut
	if b.what&wholePose != 0 && b.fields != nil {
		columns &^= poseColumns
	}
	if b.what&wholeShape != 0 {
		columns &^= shapeID
	}
	return columns
}

// putBody returns the commands for a body's fields and shape, and for the edits that follow a shape.
func (m *mirror) putBody(d bodyDiff) (list []*entry) {
	b, sent := d.body, d.traits
	failed := func(err error, how fate) {
		if how == unanswered {
			b.lost = sent
		}
		if err := refusal(err, how); err != nil {
			err.Body = b.id
			m.takeBack(b, sent)
		}
		m.touch(b, d.what)
	}
	switch {
	case b.fields != nil:
		e := newChange(putCommand(b.message(d.what)))
		e.withdraw = func() bool {
			ours := !b.gone && !b.inSource
			if ours {
				m.remove(b.id)
			}
			return ours
		}
		e.stake = func() stake {
			if b.gone {
				return noStake
			}
			return stakeIn(sent, b.traits, b.taken)
		}
		e.done = func(*pb.Result) {
			b.accept(sent, d.what&wholeShape != 0)
			m.nameLayer(sent.fields.Layer)
		}
		list = append(list, e)
	case d.what&wholeShape != 0 && b.geometry.shape != 0:
		list = append(list, m.setPoses([]*body{b}, shapeID))
	}
	if d.what&wholeShape != 0 {
		// Only a change of cells parts a body from its shape, and its edits may have cancelled out.
		mustChange := b.geometry.borrowed()
		for tile, patch := range b.geometry.tiles {
			if data := patch.Bits.GetData(); mustChange && len(data) > 0 {
				opposite := &pb.Patch{X: patch.X, Y: patch.Y, Bits: &pb.Bits{Width: 1, Height: 1, Data: []byte{^data[0] & 0x80}}}
				list, mustChange = append(list, newChange(patchCommand(b.id, tile.part, opposite))), false
			}
			list = append(list, newChange(patchCommand(b.id, tile.part, patch)))
		}
	}
	for _, e := range list {
		e.failed = failed
	}
	return list
}

// accept notes that the server has taken a body's fields, and perhaps its shape.
func (b *body) accept(sent traits, withShape bool) {
	if !withShape && b.taken.geometry != nil {
		sent.geometry = b.taken.geometry
	}
	b.taken, b.lost = sent, traits{}
}

// poseBuffers hold a SetPoses until it is answered.
type poseBuffers struct {
	bodies      []*body
	ids, shapes []uint32
	x, y, angle []float64
	flipX       []bool
	data        []byte
}

var posePool = sync.Pool{New: func() any { return new(poseBuffers) }}

func (m *mirror) setPoses(group []*body, columns aspect) *entry {
	p := posePool.Get().(*poseBuffers)
	p.bodies = append(p.bodies[:0], group...)
	bodies := p.bodies
	ids, x, y := resize(&p.ids, len(bodies)), resize(&p.x, len(bodies)), resize(&p.y, len(bodies))
	for i, b := range bodies { // The usual columns, in one pass.
		ids[i], x[i], y[i] = b.id, b.x, b.y
	}
	poses := &pb.SetPoses{Ids: ids}
	var sent []traits
	if columns&position != 0 {
		poses.X, poses.Y = x, y
	}
	if columns&angle != 0 {
		poses.Angle = column(&p.angle, bodies, func(b *body) float64 { return b.angle })
	}
	if columns&flipX != 0 {
		poses.FlipX = column(&p.flipX, bodies, func(b *body) bool { return b.flipX })
	}
	if columns&shapeID != 0 {
		poses.Shape = column(&p.shapes, bodies, func(b *body) uint32 { return b.geometry.shape })
		column(&sent, bodies, func(b *body) traits { return b.traits })
	}
	if columns&jump != 0 {
		poses.Teleported = poses.Ids
	}
	e := &entry{change: true, counted: true}
	e.data, e.err = encode(p.data, &pb.Command{Command: &pb.Command_SetPoses{SetPoses: poses}})
	e.done = func(*pb.Result) {
		for i := range sent {
			bodies[i].taken = sent[i]
		}
		clear(bodies)
		p.data = e.data
		posePool.Put(p)
	}
	e.failed = func(err error, how fate) {
		// The numbers have been checked here, so only a shape or a borrowed body can be missing.
		if err := refusal(err, how); err != nil && err.Code != pb.Code_CODE_LIMIT && uint(err.Index) < uint(len(bodies)) {
			b := bodies[err.Index]
			if err.Body = b.id; sent != nil {
				m.takeBack(b, sent[err.Index])
			} else if b.geometry.borrowed() {
				m.forget(b)
			}
		}
		for _, b := range bodies {
			m.touch(b, columns)
		}
	}
	return e
}

func resize[T any](buffer *[]T, n int) []T {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// column fills a buffer with a value of each body, and returns it.
func column[T any](buffer *[]T, bodies []*body, of func(*body) T) []T {
	values := resize(buffer, len(bodies))
	for i, b := range bodies {
		values[i] = of(b)
	}
	return values
}
